#include "trainer/training/auto_recipe.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "trainer/models/least_squares.h"
#include "trainer/training/candidate_plans.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/initial_model.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/scoreboard.h"
#include "trainer/training/side_by_side.h"
#include "trainer/training/solve_strategy.h"
#include "trainer/training/training_tasks.h"

namespace solvent {
namespace {

// Training samples that stand in where there are none to validate on.
constexpr size_t kMostStandIns = 100;
// The shares of `max_seconds` by which the stages before the final choice have to end.
constexpr double kRegressionsShare = 0.4;
constexpr double kScreeningShare = 0.55;
constexpr double kTrainingShare = 0.85;

ValidationScore ScoreOf(const Contender& contender) {
  const v1::Candidate& summary = contender.summary;
  ValidationScore score{.failures = summary.validation_failed_decisions()};
  // Only where the data holds decisions is there a relative figure and no absolute one.
  if (summary.has_validation_regret()) score.regret = summary.validation_regret();
  if (summary.has_relaxed_validation_regret()) score.regret = summary.relaxed_validation_regret();
  if (summary.has_validation_absolute_regret()) score.regret = summary.validation_absolute_regret();
  return score;
}

template <typename Contenders, typename Eligible>
auto* Best(Contenders& contenders, Eligible eligible) {
  decltype(contenders.data()) best = nullptr;
  for (auto& contender : contenders) {
    if (eligible(contender) && (best == nullptr || ScoreOf(contender) < ScoreOf(*best)))
      best = &contender;
  }
  return best;
}

Contender NewContender(const std::string& name, v1::StoredModel model) {
  Contender contender{.model = std::move(model)};
  contender.summary.set_name(name);
  *contender.summary.mutable_network() = NetworkOf(contender.model);
  return contender;
}

// A regression under a log link fits the logarithms with the identity, so that its errors are
// relative ones. The same weights then serve the model as it was.
Entrant OnLogarithms(const Workload& workload, v1::StoredModel model) {
  Inputs inputs{.family = workload.family, .data = workload.data};
  std::vector<double>& costs = inputs.data.costs;
  for (size_t i = 0; i < costs.size(); ++i) {
    // Only the training costs are known to be positive.
    costs[i] = costs[i] > 0
                   ? std::log(costs[i] /
                              model.output_scales(static_cast<int>(i % model.output_scales_size())))
                   : 0;
  }
  model.set_log_link(false);
  std::ranges::fill(*model.mutable_output_scales(), 1);
  Entrant entrant{Workload(workload.spec, std::move(inputs)), std::move(model)};
  entrant.workload.solver_free = true;
  return entrant;
}

class AutoRecipe {
 public:
  AutoRecipe(const Workload& workload, v1::JobChoices choices, const TimeBudget& budget,
             JobSolves& solves, const JobContext& context)
      : workload_(workload),
        choices_(std::move(choices)),
        strategy_(choices_.strategy()),
        cheap_(strategy_.relaxed() ? OnRelaxation(workload, strategy_) : workload),
        budget_(budget),
        solves_(solves),
        context_(context),
        plans_(StartingPlans(workload)),
        tunings_(FineTuningCount(workload)),
        trainer_(workload,
                 tunings_ + static_cast<int>(
                                std::ranges::count(plans_, Plan::Fit::kRegression, &Plan::fit)),
                 solves, context) {}

  absl::StatusOr<Contest> Run() && {
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Contender> starts, FitStarts());
    if (plans_.front().fit != Plan::Fit::kNone) {
      contenders_ = std::move(starts);
      SOLVENT_RETURN_IF_ERROR(ScreenStarts());
      starts = BestOfEachHead();
    }
    const size_t first_tuned = contenders_.size();
    if (tunings_ > 0) {
      if (strategy_.dear()) SOLVENT_RETURN_IF_ERROR(SolveSharedOptima());
      SOLVENT_RETURN_IF_ERROR(FineTune(starts));
      SOLVENT_RETURN_IF_ERROR(ScoreFinalists(first_tuned));
    }
    const v1::CostPrediction& job = workload_.job();
    const bool must_be_tuned =
        tunings_ > 0 && (job.method() != v1::METHOD_UNSPECIFIED || !job.loss().empty());
    Best(contenders_, [&](const Contender& contender) {
      return contender.finalist && (!must_be_tuned || &contender >= &contenders_[first_tuned]);
    })->summary.set_chosen(true);
    return Contest{std::move(contenders_), trainer_.effort(), out_of_time_};
  }

 private:
  absl::StatusOr<std::vector<Contender>> FitStarts() {
    std::vector<Contender> starts;
    std::vector<Entrant> regressions;
    for (const Plan& plan : plans_) {
      const Workload alone = RegressionWorkload(workload_, plan);
      v1::StoredModel& model =
          starts.emplace_back(NewContender(plan.name, InitialModel(alone))).model;
      if (plan.fit == Plan::Fit::kLeastSquares) {
        LeastSquares(workload_.data, model.log_link(), model.shared_head()).CopyInto(model);
      } else if (plan.fit == Plan::Fit::kRegression) {
        regressions.push_back(model.log_link() ? OnLogarithms(alone, model)
                                               : Entrant{alone, model});
      }
    }
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(
        regressions,
        {.stage = "fitting solver-free models",
         .deadline = budget_.Deadline(tunings_ > 0 ? kRegressionsShare : kTrainingShare),
         .report_epochs = tunings_ == 0}));
    auto regression = regressions.begin();
    for (size_t i = 0; i < plans_.size(); ++i) {
      if (plans_[i].fit != Plan::Fit::kRegression) continue;
      *starts[i].model.mutable_parameters() = regression->model.parameters();
      starts[i].outcome = (regression++)->outcome;
    }
    return starts;
  }

  absl::Status ScreenStarts() {
    std::vector<Contender*> starts;
    for (Contender& start : contenders_) {
      start.finalist = !strategy_.relaxed();
      starts.push_back(&start);
    }
    if (choices_.starts_size() == starts.size()) {
      for (int i = 0; i < starts.size(); ++i) starts[i]->summary = choices_.starts(i);
      return absl::OkStatus();
    }
    SOLVENT_RETURN_IF_ERROR(Score(starts, cheap_, "comparing solver-free models",
                                  budget_.Deadline(tunings_ > 0 ? kScreeningShare : 1))
                                .status());
    // Cheap scores come out the same, and soon, if a resumed job works them out again.
    if (context_.directory.empty() ||
        (!strategy_.dear() && workload_.training().max_seconds() == 0))
      return absl::OkStatus();
    for (const Contender* start : starts) *choices_.add_starts() = start->summary;
    return SaveSideFile(context_.directory / kChoicesFile, choices_);
  }

  // Runs `work` until the deadline. Returns whether it finished.
  absl::StatusOr<bool> Until(absl::Time deadline, absl::FunctionRef<absl::Status()> work) {
    solves_.lane().set_deadline(deadline);
    const absl::Status status = work();
    if (!absl::IsDeadlineExceeded(status)) {
      SOLVENT_RETURN_IF_ERROR(status);
      return true;
    }
    solves_.lane().DropWork();
    out_of_time_ = true;
    return false;
  }

  // Candidates that train side by side would each solve these at the same time.
  absl::Status SolveSharedOptima() {
    const Workload tuning = FineTuningWorkload(cheap_, {}, /*rate=*/0);
    if (context_.shared_optima == nullptr || tuning.family.generate != nullptr ||
        !SamplesRepeatTheirTasks(tuning) || SolvesPerSample(tuning) == 0) {
      return absl::OkStatus();
    }
    // Under a time limit, training had better start as soon as the first of them are back.
    if (tuning.training().max_seconds() > 0) return absl::OkStatus();
    const std::span<const int> train = tuning.data.train;
    context_.observer.OnStage({"solving true optima", static_cast<double>(train.size())});
    TrueOptima optima(tuning, tuning.training().solves(), solves_, context_, /*remember=*/false);
    // Each part is stored once it is solved, so that a stop loses little.
    const size_t part = std::max(128, 4 * solves_.lane().pool_threads());
    for (size_t first = 0; first < train.size(); first += part) {
      std::vector<Case> cases;
      for (const int sample : train.subspan(first, std::min(part, train.size() - first))) {
        const bool own = tuning.samples_tasks() && !tuning.family.own.empty();
        cases.push_back({sample, own ? tuning.family.own[sample] : FixedTaskOf(tuning, sample)});
      }
      TrueOptima::Request request = optima.Start(std::move(cases), Urgency::kNow);
      SOLVENT_RETURN_IF_ERROR(optima.Await(request));
    }
    return absl::OkStatus();
  }

  // Scores real decisions: those of the candidates that finished the race and, if the solver-free
  // ones were compared on the relaxation, of the best of them.
  absl::Status ScoreFinalists(size_t first_tuned) {
    std::vector<Contender*> finalists;
    Contender* start = Best(contenders_, [&](const Contender& contender) {
      return &contender < &contenders_[first_tuned];
    });
    if (strategy_.relaxed() && start != nullptr) finalists.push_back(start);
    for (Contender& tuned : std::span(contenders_).subspan(first_tuned)) {
      if (tuned.summary.dropped_after_epoch() == 0) finalists.push_back(&tuned);
    }
    for (Contender* finalist : finalists) finalist->finalist = true;
    SOLVENT_ASSIGN_OR_RETURN(
        const bool scored,
        Score(finalists, workload_, "choosing among the candidates", budget_.Deadline()));
    // With no time left, the epochs' own validation has to do.
    for (Contender& tuned : std::span(contenders_).subspan(first_tuned)) {
      const int kept = tuned.outcome.kept_epoch;
      if (kept == 0 || kept > tuned.outcome.epochs.size() ||
          (scored && !strategy_.relaxed() && tuned.finalist))
        continue;
      RecordEpochScore(tuned.outcome.epochs[kept - 1], /*stands_in=*/!scored || !tuned.finalist,
                       tuned.summary);
    }
    return absl::OkStatus();
  }

  void RecordEpochScore(const v1::EpochReport& epoch, bool stands_in,
                        v1::Candidate& summary) const {
    if (stands_in) summary.set_validation_failed_decisions(epoch.validation_failed_decisions());
    if (epoch.has_validation_decision_error())
      summary.set_validation_regret(epoch.validation_decision_error());
    if (!epoch.has_validation_absolute_regret()) return;
    if (strategy_.relaxed()) {
      summary.set_relaxed_validation_regret(epoch.validation_absolute_regret());
    } else {
      summary.set_validation_absolute_regret(epoch.validation_absolute_regret());
    }
  }

  std::vector<Contender> BestOfEachHead() const {
    std::vector<Contender> best;
    for (const bool shared : {true, false}) {
      const Contender* found = Best(contenders_, [&](const Contender& contender) {
        return contender.model.shared_head() == shared;
      });
      if (found != nullptr) best.push_back(*found);
    }
    return best;
  }

  absl::Status FineTune(const std::vector<Contender>& starts) {
    std::vector<Entrant> entrants;
    const size_t first = contenders_.size();
    for (const Contender& start : starts) {
      for (const double rate : FineTuningRates(workload_)) {
        const Workload tuning = FineTuningWorkload(cheap_, start.summary.network(), rate);
        entrants.push_back({tuning, StartFrom(start.model, tuning)});
        const std::string name =
            absl::StrCat(start.summary.name(), ", then ", LossName(workload_), " at rate ", rate);
        v1::Candidate& summary =
            contenders_.emplace_back(NewContender(name, entrants.back().model)).summary;
        summary.set_decision_focused(LossName(workload_) != kMseLoss);
        if (first > 0) summary.set_started_from(start.summary.name());
      }
    }
    const std::optional<Race> race = RaceOf(strategy_);
    const std::string stage = strategy_.relaxed() ? "fine-tuning on the relaxation" : "fine-tuning";
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(entrants, {.stage = race ? stage : "",
                                                      .deadline = budget_.Deadline(kTrainingShare),
                                                      .report_epochs = true,
                                                      .race = race}));
    for (size_t i = 0; i < entrants.size(); ++i) {
      Contender& contender = contenders_[first + i];
      contender.model = std::move(entrants[i].model);
      contender.outcome = std::move(entrants[i].outcome);
      contender.summary.set_kept_epoch(contender.outcome.kept_epoch);
      contender.summary.set_dropped_after_epoch(entrants[i].dropped_after_epoch);
    }
    return absl::OkStatus();
  }

  // Drawn tasks are other ones than early stopping saw, whose best epoch was partly luck.
  absl::StatusOr<std::vector<Case>> SelectionCases(int round) const {
    const TaskFamily& family = workload_.family;
    std::span<const int> samples = workload_.data.validation;
    if (samples.empty())
      samples = std::span(workload_.data.train)
                    .last(std::min(kMostStandIns, workload_.data.train.size()));
    const bool each_listed = family.generate == nullptr && family.own.empty() &&
                             family.listed.size() == SelectionRounds(workload_);
    std::vector<Case> cases;
    for (const int sample : samples) {
      const KeyedRandom random(workload_.spec.seed(), Purpose::kValidationTask, round + 1, sample);
      SOLVENT_ASSIGN_OR_RETURN(TaskPtr task, each_listed ? family.listed[round].task
                                                         : family.ForScoring(sample, random));
      cases.push_back({sample, std::move(task)});
    }
    return cases;
  }

  // Scores the contenders on the validation samples, with the solves of `scored_as`. Returns false,
  // and records nothing, if that is not done by the deadline.
  absl::StatusOr<bool> Score(const std::vector<Contender*>& contenders, const Workload& scored_as,
                             const std::string& stage, absl::Time deadline) {
    std::vector<Predictor> predictors;
    predictors.reserve(contenders.size());
    for (const Contender* contender : contenders)
      predictors.push_back(PredictorOf(contender->model, workload_.data, context_.device));
    Scoreboard board(scored_as, std::move(predictors), solves_, context_);
    std::vector<MeanRegret> means(contenders.size());
    const auto score_all = [&]() -> absl::Status {
      const int rounds = SelectionRounds(workload_);
      for (int round = 0; round < rounds; ++round) {
        SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases, SelectionCases(round));
        if (round == 0) {
          const auto solves = static_cast<double>(rounds * cases.size() * (1 + means.size()));
          context_.observer.OnStage({.name = stage, .solves = solves, .deadline = deadline});
        }
        SOLVENT_RETURN_IF_ERROR(board.Add(cases, [&](size_t, std::span<const CaseRegret> regrets) {
          for (size_t i = 0; i < means.size(); ++i) means[i].Add(regrets[i]);
        }));
      }
      return board.Flush();
    };
    SOLVENT_ASSIGN_OR_RETURN(const bool finished, Until(deadline, score_all));
    for (size_t i = 0; i < means.size() && finished; ++i) {
      v1::Candidate& summary = contenders[i]->summary;
      summary.set_validation_failed_decisions(static_cast<int>(means[i].failures()));
      if (means[i].decided() == 0) continue;
      if (scored_as.job().evaluation().decisions().relax()) {
        summary.set_relaxed_validation_regret(means[i].mean_shortfall());
        continue;
      }
      if (const std::optional<double> mean = means[i].mean()) summary.set_validation_regret(*mean);
      if (!workload_.data.holds_decisions)
        summary.set_validation_absolute_regret(means[i].mean_shortfall());
    }
    return finished;
  }

  const Workload& workload_;
  v1::JobChoices choices_;
  const v1::SolveStrategy strategy_;
  // The job as it is trained and screened: on the relaxation, if the strategy says so.
  const Workload cheap_;
  const TimeBudget& budget_;
  JobSolves& solves_;
  const JobContext& context_;
  const std::vector<Plan> plans_;
  const int tunings_;
  SideBySide trainer_;
  std::vector<Contender> contenders_;
  bool out_of_time_ = false;
};

}  // namespace

absl::StatusOr<Contest> RunAutoRecipe(const Workload& workload, v1::JobChoices choices,
                                      const TimeBudget& budget, JobSolves& solves,
                                      const JobContext& context) {
  return AutoRecipe(workload, std::move(choices), budget, solves, context).Run();
}

const Contender* BestOfKind(const Contest& contest, bool decision_focused) {
  return Best(contest.contenders, [&](const Contender& contender) {
    return contender.finalist && contender.summary.decision_focused() == decision_focused;
  });
}

}  // namespace solvent
