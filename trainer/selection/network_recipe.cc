#include "trainer/selection/network_recipe.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/candidate_scoring.h"
#include "trainer/selection/starting_models.h"

namespace solvent {
namespace {

// The shares of `max_seconds` by which the stages before the final choice have to end.
constexpr double kRegressionsShare = 0.4;
constexpr double kScreeningShare = 0.55;

class NetworkRecipe {
 public:
  explicit NetworkRecipe(const RecipeContext& job)
      : job_(job),
        problem_(job.problem),
        space_(job.space),
        choices_(job.choices),
        strategy_(job.strategy()),
        tuning_(job.Tuning()),
        budget_(job.budget),
        solves_(job.solves),
        context_(job.context),
        specs_(StartingCandidates(problem_, space_)),
        tunings_(FineTuningCount(problem_, space_)),
        trainer_(tunings_ + (FitsAgain() ? 2 : 0) +
                     static_cast<int>(std::ranges::count(specs_, CandidateSpec::Fit::kRegression,
                                                         &CandidateSpec::fit)),
                 tuning_.StepsPerEpoch() * tuning_.loop.epochs, solves_, context_) {}

  absl::StatusOr<Selection> Run() && {
    const ParallelTrainer::Rules fitting{
        .stage = "fitting solver-free models",
        .deadline = budget_.Deadline(tunings_ > 0 ? kRegressionsShare : kTrainingShare),
        .report_epochs = tunings_ == 0};
    SOLVENT_ASSIGN_OR_RETURN(std::vector<TrainedCandidate> starts,
                             FitStartingModels(problem_, space_, specs_, fitting, trainer_));
    if (specs_.front().fit != CandidateSpec::Fit::kNone) {
      candidates_ = std::move(starts);
      SOLVENT_RETURN_IF_ERROR(ScreenStarts());
      starts = BestOfEachHead();
    }
    const size_t first_tuned = candidates_.size();
    if (tunings_ > 0) {
      SOLVENT_RETURN_IF_ERROR(TrainingOptima(job_).Complete(tuning_.train));
      SOLVENT_RETURN_IF_ERROR(FineTune(starts));
      SOLVENT_RETURN_IF_ERROR(ScoreFinalists(first_tuned));
    }
    const size_t first_eligible = tunings_ > 0 && space_.must_be_tuned ? first_tuned : 0;
    TrainedCandidate& chosen = *BestCandidate(std::span(candidates_).subspan(first_eligible),
                                              std::mem_fn(&TrainedCandidate::finalist));
    chosen.summary.set_chosen(true);
    if (FitsAgain() && !out_of_time_ && !chosen.outcome.out_of_time && SpecOf(chosen) != nullptr)
      SOLVENT_RETURN_IF_ERROR(FitAgain(chosen));
    return Selection{std::move(candidates_), trainer_.effort(), out_of_time_};
  }

 private:
  // A model that is to go live untested learns from its validation samples too.
  bool FitsAgain() const { return problem_.data.test.empty() && !problem_.data.validation.empty(); }

  // Returns how a candidate began, or null if it began as a mean, for want of time.
  const CandidateSpec* SpecOf(const TrainedCandidate& candidate) const {
    const std::string& name = candidate.summary.name();
    const auto spec = std::ranges::find_if(specs_, [&](const CandidateSpec& one) {
      return name == one.name || name.starts_with(one.name + ", then");
    });
    return spec == specs_.end() ? nullptr : &*spec;
  }

  // Makes the chosen candidate as before, on all the samples, and for the epochs that did best.
  absl::Status FitAgain(TrainedCandidate& chosen) {
    ProblemData all = problem_;
    std::ranges::copy(std::exchange(all.data.validation, {}), std::back_inserter(all.data.train));
    SearchSpace space = space_;
    space.training.train = all.data.train;
    space.training.validation.clear();
    const CandidateSpec* spec = SpecOf(chosen);
    const auto start = std::ranges::find(
        candidates_, spec->name, [](const TrainedCandidate& one) { return one.summary.name(); });
    if (start != candidates_.end())
      space.training.loop.epochs = std::max(1, start->outcome.kept_epoch);
    const ParallelTrainer::Rules rules{.stage = "fitting to all samples",
                                       .deadline = budget_.Deadline()};
    SOLVENT_ASSIGN_OR_RETURN(std::vector<TrainedCandidate> again,
                             FitStartingModels(all, space, {spec, 1}, rules, trainer_));
    if (const auto tuned = std::ranges::find(trainees_, &chosen,
                                             [](const Trainee& one) { return &one.candidate; });
        tuned != trainees_.end() && !again[0].outcome.out_of_time) {
      again[0].model = InitialModel(space_.model, all, &again[0].model);
      Trainee trainee{all, tuned->training, again[0]};
      trainee.training.train = all.data.train;
      trainee.training.validation.clear();
      trainee.training.loop.epochs = std::max(1, chosen.outcome.kept_epoch);
      SOLVENT_RETURN_IF_ERROR(trainer_.Train({&trainee, 1}, rules));
    }
    out_of_time_ = again[0].outcome.out_of_time;
    if (!out_of_time_) chosen.model = std::move(again[0].model);
    return absl::OkStatus();
  }

  // Scores the solver-free candidates, unless an earlier start of the job has.
  absl::Status ScreenStarts() {
    std::vector<TrainedCandidate*> starts;
    for (TrainedCandidate& start : candidates_) {
      start.finalist = !strategy_.relaxed();
      starts.push_back(&start);
    }
    if (HaveSameNames(choices_, candidates_)) {
      for (int i = 0; i < starts.size(); ++i) starts[i]->summary = choices_.starts(i);
      return absl::OkStatus();
    }
    const Stage stage{.name = "comparing solver-free models",
                      .deadline = budget_.Deadline(tunings_ > 0 ? kScreeningShare : 1)};
    SOLVENT_ASSIGN_OR_RETURN(const bool scored,
                             ScoreCandidates(problem_, tuning_, starts, stage, solves_, context_));
    out_of_time_ |= !scored;
    // Cheap scores come out the same, and soon, if a resumed job works them out again.
    if (context_.directory.empty() || (!strategy_.dear() && !space_.timed)) return absl::OkStatus();
    choices_.clear_starts();
    for (const TrainedCandidate* start : starts) *choices_.add_starts() = start->summary;
    return SaveSideFile(context_.directory / kChoicesFile, choices_);
  }

  std::vector<TrainedCandidate> BestOfEachHead() const {
    std::vector<TrainedCandidate> best;
    for (const bool shared : {true, false}) {
      const TrainedCandidate* found = BestCandidate(candidates_, [&](const TrainedCandidate& one) {
        return one.model.inputs().shared_head() == shared;
      });
      if (found != nullptr) best.push_back(*found);
    }
    return best;
  }

  absl::Status FineTune(const std::vector<TrainedCandidate>& starts) {
    const bool starts_are_candidates = !candidates_.empty();
    const std::vector<double> rates = FineTuningRates(problem_, space_);
    const std::string_view loss = tuning_.loss->definition().name;
    // The trainees refer to the candidates, which must not move.
    candidates_.reserve(candidates_.size() + starts.size() * rates.size());
    for (const TrainedCandidate& start : starts) {
      for (const double rate : rates) {
        TrainedCandidate& tuned = candidates_.emplace_back(TrainedCandidate::Named(
            absl::StrCat(start.summary.name(), ", then ", loss, " at rate ", rate),
            InitialModel(space_.model, problem_, &start.model)));
        tuned.summary.set_decision_focused(loss != kMseLoss);
        if (starts_are_candidates) tuned.summary.set_started_from(start.summary.name());
        trainees_.push_back({problem_, tuning_, tuned});
        trainees_.back().training.loop.learning_rate = rate;
      }
    }
    const std::optional<Race> race = RaceOf(strategy_);
    const std::string stage = strategy_.relaxed() ? "fine-tuning on the relaxation" : "fine-tuning";
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(trainees_, {.stage = race ? stage : "",
                                                       .deadline = budget_.Deadline(kTrainingShare),
                                                       .report_epochs = true,
                                                       .race = race}));
    // These scores stand for the candidates that do not reach the final choice, or not in time.
    for (const Trainee& trainee : trainees_) trainee.candidate.RecordKeptEpoch(strategy_.relaxed());
    return absl::OkStatus();
  }

  // Scores real decisions: those of the candidates that finished the race and, if the solver-free
  // ones were compared on the relaxation, of the best of them.
  absl::Status ScoreFinalists(size_t first_tuned) {
    const std::span<TrainedCandidate> all_tuned = std::span(candidates_).subspan(first_tuned);
    std::vector<TrainedCandidate*> finalists;
    TrainedCandidate* start = BestCandidate(std::span(candidates_).first(first_tuned),
                                            [](const TrainedCandidate&) { return true; });
    if (strategy_.relaxed() && start != nullptr) finalists.push_back(start);
    for (TrainedCandidate& tuned : all_tuned) {
      if (tuned.summary.dropped_after_epoch() == 0) finalists.push_back(&tuned);
    }
    for (TrainedCandidate* finalist : finalists) finalist->finalist = true;
    const Stage stage{.name = "choosing among the candidates", .deadline = budget_.Deadline()};
    SOLVENT_ASSIGN_OR_RETURN(
        const bool scored,
        ScoreCandidates(problem_, space_.training, finalists, stage, solves_, context_));
    out_of_time_ |= !scored;
    return absl::OkStatus();
  }

  const RecipeContext& job_;
  const ProblemData& problem_;
  const SearchSpace& space_;
  v1::JobChoices choices_;
  const v1::SolveStrategy strategy_;
  // How candidates are screened and fine-tuned, which may be on the relaxation.
  const CostTraining tuning_;
  const TimeBudget& budget_;
  JobSolves& solves_;
  const JobContext& context_;
  const std::vector<CandidateSpec> specs_;
  // How many candidates are fine-tuned.
  const int tunings_;
  ParallelTrainer trainer_;
  std::vector<TrainedCandidate> candidates_;
  std::vector<Trainee> trainees_;
  bool out_of_time_ = false;
};

}  // namespace

absl::StatusOr<Selection> RunNetworkRecipe(const RecipeContext& job) {
  return NetworkRecipe(job).Run();
}

}  // namespace solvent
