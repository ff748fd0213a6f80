#include "trainer/kinds/cost/retrain.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/evaluation/live/held_out_record.h"
#include "trainer/evaluation/live/staleness.h"
#include "trainer/evaluation/live/units.h"
#include "trainer/evaluation/seen_samples.h"
#include "trainer/kinds/cost/advice.h"
#include "trainer/kinds/cost/run.h"
#include "trainer/models/policies/description.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/value_ranges.h"
#include "trainer/selection/averaging/refit.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

// More would cost solves, and keep more of the newest samples from the model that is compared.
constexpr size_t kMostCompared = 60;
// A network that goes on from its own weights takes this share of its epochs.
constexpr double kShareOfEpochs = 0.1;

std::vector<int> NewSamplesOf(const v1::StoredModel& live, const Dataset& data) {
  std::vector<int> samples = data.timeline.InOrder(data.Fitted());
  std::erase_if(samples, [&](int sample) { return HasSeen(live.provenance(), data, sample); });
  return samples;
}

// An earlier release counted them only by their fingerprints.
int FittedSamplesOf(const v1::Provenance& provenance) {
  return provenance.fitted_samples() > 0 ? provenance.fitted_samples()
                                         : provenance.sample_fingerprints_size();
}

// Returns the later half of the new samples, or none if they are too few to compare two models on.
std::vector<int> SamplesToCompare(const Dataset& data, std::span<const int> fresh) {
  std::vector<int> samples = data.Scorable(fresh);
  if (samples.size() < kFewestWatched) return {};
  const size_t first = data.timeline.StartOfTime(
      samples, samples.size() - std::min(kMostCompared, samples.size() / 2));
  samples.erase(samples.begin(), samples.begin() + static_cast<std::ptrdiff_t>(first));
  return samples.size() < data.train.size() + data.validation.size() ? samples : std::vector<int>();
}

// Leaves the data with the samples that were known before the compared ones or, where those are
// no later than most of the others, with all the others.
void LeaveOutCompared(std::span<const int> compared, Dataset& data) {
  std::vector<int> all = data.timeline.InOrder(data.Fitted());
  const size_t known =
      data.timeline.KnownAt(all, std::ranges::find(all, compared.front()) - all.begin()).size();
  if (2 * known >= all.size()) all.resize(known);
  std::erase_if(all, [&](int sample) { return std::ranges::count(compared, sample) > 0; });
  const size_t first = data.validation.empty()
                           ? all.size()
                           : data.timeline.StartOfTime(all, all.size() - all.size() / 10);
  const auto cut = all.begin() + static_cast<std::ptrdiff_t>(first > 0 ? first : all.size());
  data.train.assign(all.begin(), cut);
  data.validation.assign(cut, all.end());
}

class Retrainer {
 public:
  Retrainer(const CostJob& job, const ResourceLimits& limits, PoolLane& lane,
            const JobContext& context)
      : job_(job),
        data_(job.problem.data),
        live_(job.earlier),
        limits_(limits),
        lane_(lane),
        context_(context),
        fresh_(NewSamplesOf(*live_, data_)),
        solves_(lane, {context.stored_optima, &optima_}) {}

  absl::StatusOr<FinishedJob> Run() && {
    const absl::Time start = absl::Now();
    v1::JobResult of_live;
    JudgeStaleness(ForTheseCosts(*live_), data_, fresh_, {}, of_live);
    outcome_.set_new_samples(static_cast<int>(fresh_.size()));
    FinishedJob finished{.model = *live_};
    if (HasChanged()) SOLVENT_RETURN_IF_ERROR(TrainAndCompare(of_live.stale(), finished));

    v1::JobResult& result = finished.result;
    if (of_live.has_stale()) {
      result.set_stale(of_live.stale());
      *result.mutable_staleness() = of_live.staleness();
    }
    outcome_.set_summary(Summary(of_live.stale()));
    *result.mutable_retraining() = outcome_;
    result.set_uncertainty(DescribeUncertainty(finished.model));
    result.set_weights_sha256(WeightsSha256(finished.model));
    result.set_device(DeviceName(context_.device));
    *result.mutable_solves() = solves_.counts();
    result.mutable_timing()->set_total_seconds(absl::ToDoubleSeconds(absl::Now() - start));
    if (result.timing().advice().empty())
      AdviseOnWorkers(job_.problem, /*samples_in_flight=*/1, 0, 0, *result.mutable_timing());
    const std::vector<std::string> notes = job_.problem.notes.AsNotes();
    finished.report.mutable_notes()->Assign(notes.begin(), notes.end());
    return finished;
  }

 private:
  using Model = std::shared_ptr<const v1::StoredModel>;

  bool HasChanged() const {
    const std::vector<int> samples = data_.Fitted();
    const auto is_same = [&](int sample) {
      return HasSeenExactly(live_->provenance(), data_, sample);
    };
    return !job_.spec.cost_prediction().models().files().empty() ||
           std::ssize(samples) < FittedSamplesOf(live_->provenance()) ||
           !std::ranges::all_of(samples, is_same);
  }

  // Weights and errors that were found on three quarters of today's samples are still good.
  bool HasOutgrownItsChoices() const {
    const v1::Provenance& provenance = live_->provenance();
    return 3 * (provenance.samples_since_choice() + std::ssize(fresh_)) >
           provenance.samples_at_choice();
  }

  // Margins and carried values were learned for the model's own program.
  bool HasAnotherProgram() const {
    const v1::Task& own = live_->inputs().base_task();
    return !live_->has_point() && job_.problem.tasks->listed().size() == 1 &&
           job_.problem.tasks->base()->milp().SerializeAsString() != own.milp().SerializeAsString();
  }

  v1::StoredModel ForTheseCosts(v1::StoredModel model) const {
    if (std::ranges::equal(model.inputs().cost_names(), data_.cost_names) ||
        !TakesAnyCosts(model.inputs()))
      return model;
    return WithCosts(std::move(model), data_.cost_names);
  }

  absl::Status TrainAndCompare(bool is_stale, FinishedJob& finished) {
    outcome_.set_chose_again(is_stale || HasOutgrownItsChoices() || HasAnotherProgram() ||
                             !(live_->has_network_alone() || CanRefit(*live_, data_)));
    const std::vector<int> compared = SamplesToCompare(data_, fresh_);
    if (compared.empty()) {
      SOLVENT_ASSIGN_OR_RETURN(finished,
                               Train(job_.problem, live_, outcome_.chose_again(), Use::kFinal));
      outcome_.set_replaced(true);
      return absl::OkStatus();
    }
    ProblemData earlier = job_.problem;
    LeaveOutCompared(compared, earlier.data);
    SOLVENT_ASSIGN_OR_RETURN(FinishedJob trial,
                             Train(earlier, live_, outcome_.chose_again(), Use::kTrial));
    earlier.data.train.clear();
    earlier.data.validation.clear();
    earlier.data.test = compared;
    SOLVENT_ASSIGN_OR_RETURN(*outcome_.mutable_comparison(), CompareWithLive(earlier, trial.model));
    outcome_.set_compared_samples(static_cast<int>(compared.size()));
    if (Advantage(outcome_.comparison()) < 0) return absl::OkStatus();
    outcome_.set_replaced(true);
    // What a whole job has just chosen is kept, and is fitted to the compared samples too.
    const Model from =
        outcome_.chose_again() ? std::make_shared<const v1::StoredModel>(trial.model) : live_;
    SOLVENT_ASSIGN_OR_RETURN(finished, Train(job_.problem, from, /*chooses=*/false, Use::kFinal));
    if (!outcome_.chose_again()) return absl::OkStatus();
    finished.result = std::move(trial.result);
    finished.report = std::move(trial.report);
    return absl::OkStatus();
  }

  enum class Use : std::uint8_t { kTrial, kFinal };

  absl::StatusOr<FinishedJob> Train(const ProblemData& problem, const Model& from, bool chooses,
                                    Use use) {
    const bool goes_on = !chooses && from->has_network_alone();
    const bool refits = !chooses && CanRefit(*from, problem.data);
    SOLVENT_ASSIGN_OR_RETURN(FinishedJob finished, refits ? FitAgain(problem, *from, use)
                                                          : RunJob(problem, from, goes_on, use));
    if (!goes_on && !refits) return finished;
    v1::Provenance& provenance = *finished.model.mutable_provenance();
    provenance.set_samples_at_choice(from->provenance().samples_at_choice());
    provenance.set_samples_since_choice(from->provenance().samples_since_choice() +
                                        static_cast<int>(NewSamplesOf(*from, problem.data).size()));
    *provenance.mutable_spec() = job_.spec;
    if (!provenance.held_out().has_regret() && from->provenance().held_out().has_regret())
      *provenance.mutable_held_out()->mutable_regret() = from->provenance().held_out().regret();
    return finished;
  }

  absl::StatusOr<FinishedJob> FitAgain(const ProblemData& problem, const v1::StoredModel& from,
                                       Use use) const {
    context_.observer.OnStage({"fitting the forecasters again"});
    const Dataset& data = problem.data;
    FinishedJob finished{.model = from};
    v1::StoredModel& model = finished.model;
    const std::vector<int> samples = data.timeline.InOrder(data.Fitted());
    SOLVENT_RETURN_IF_ERROR(
        Refit(data, {.samples = samples, .seed = job_.spec.seed(), .check = StopAt(context_.stop)},
              /*baselines=*/use == Use::kFinal, model));
    model = ForTheseCosts(std::move(model));
    *model.mutable_inputs() = EmptyModel(problem, from.inputs().shared_head()).inputs();
    v1::Provenance& provenance = *model.mutable_provenance();
    RecordSeenSamples(data, provenance);
    if (provenance.has_held_out()) RecordFittedLevels(data, *provenance.mutable_held_out());
    if (use == Use::kFinal) SOLVENT_RETURN_IF_ERROR(ValidateStoredModel(model));
    return finished;
  }

  absl::StatusOr<FinishedJob> RunJob(const ProblemData& problem, const Model& from, bool is_brief,
                                     Use use) {
    v1::JobSpec spec = job_.spec;
    v1::TrainingSpec& training = *spec.mutable_cost_prediction()->mutable_training();
    if (is_brief)
      training.set_epochs(std::max(1, static_cast<int>(kShareOfEpochs * training.epochs())));
    SOLVENT_ASSIGN_OR_RETURN(const CostJob part,
                             ResolveCostJob(std::move(spec), problem, from, limits_));
    JobContext context = context_;
    if (!context.directory.empty()) {
      context.directory /= Path(kFoldsFolder) / (use == Use::kTrial ? "trial" : "final");
      SOLVENT_RETURN_IF_ERROR(MakeDirectories(context.directory));
    }
    PoolLane lane(lane_, "a part of " + context_.directory.filename().string(), context.stop);
    absl::StatusOr<FinishedJob> finished = RunCostJob(part, lane, context, &optima_);
    if (finished.ok()) AddCounts(finished->result.solves(), solves_.counts());
    return finished;
  }

  absl::StatusOr<v1::Comparison> CompareWithLive(const ProblemData& problem,
                                                 const v1::StoredModel& trial) {
    context_.observer.OnStage({"comparing the new model with the live one"});
    std::vector<Evaluation> evaluations;
    for (const v1::StoredModel* one : {&trial, live_.get()}) {
      v1::StoredModel model = ForTheseCosts(*one);
      model.clear_baselines();
      model.clear_rival();
      // Only scenarios are decided by it.
      if (!model.has_scenarios()) model.clear_distribution();
      SOLVENT_ASSIGN_OR_RETURN(
          evaluations.emplace_back(),
          Evaluate(problem, job_.settings.evaluation, {{&model}}, context_.device, solves_));
      evaluations.back().scores.front().name = one == &trial ? "the new model" : "the live model";
    }
    return Compare(evaluations[0].scores.front(), evaluations[1].scores.front(),
                   evaluations[0].design);
  }

  std::string Summary(bool was_stale) const {
    std::string text =
        absl::StrCat(fresh_.size(), " of the ", data_.train.size() + data_.validation.size(),
                     " samples ", fresh_.size() == 1 ? "is" : "are", " new to the live model",
                     was_stale ? ", which is stale on them. " : ". ");
    if (outcome_.has_comparison()) {
      absl::StrAppend(&text, "Neither model was fitted to the latest ", outcome_.compared_samples(),
                      " when they were compared there. ", outcome_.comparison().verdict(), " ");
    } else if (outcome_.replaced()) {
      absl::StrAppend(&text, "It takes ", kFewestWatched, " to compare the two models. ");
    }
    if (!outcome_.replaced())
      return text + (outcome_.has_comparison() ? "The live model stays."
                                               : "None has changed, so the live model stays.");
    return text +
           (outcome_.chose_again()
                ? "The new model is of all the samples, with settings that were chosen afresh."
                : "The new model is of all the samples, with the live one's settings.");
  }

  const CostJob& job_;
  const Dataset& data_;
  const Model live_;
  const ResourceLimits& limits_;
  PoolLane& lane_;
  const JobContext& context_;
  const std::vector<int> fresh_;
  SharedOptima optima_;
  JobSolves solves_;
  v1::Retraining outcome_;
};

}  // namespace

absl::Status CheckRetraining(const CostJob& job) {
  const Dataset& data = job.problem.data;
  const v1::StoredModel& live = *job.earlier;
  const std::vector<int> fresh = NewSamplesOf(live, data);
  const std::vector<Remark> wrong =
      FindWrongUnits(live.provenance().feature_ranges(), CostRanges(live.inputs().schema(), data),
                     data, fresh, /*with_costs=*/true);
  if (!wrong.empty()) {
    return BadInput(data.Describe(wrong.front().sample), ": ", wrong.front().text,
                    " Mend it or, if it is right, train a new model");
  }
  const int before = FittedSamplesOf(live.provenance());
  const size_t samples = data.train.size() + data.validation.size();
  if (2 * samples >= before || !SamplesToCompare(data, fresh).empty()) return absl::OkStatus();
  return BadInput(data.file_name, " has ", samples,
                  " samples to learn from, and the model was fitted to ", before,
                  ". A model keeps none of them, so give the whole history, old and new");
}

absl::StatusOr<FinishedJob> Retrain(const CostJob& job, const ResourceLimits& limits,
                                    PoolLane& lane, const JobContext& context) {
  return Retrainer(job, limits, lane, context).Run();
}

}  // namespace solvent
