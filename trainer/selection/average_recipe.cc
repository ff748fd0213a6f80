#include "trainer/selection/average_recipe.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/averaging/point_forecast.h"
#include "trainer/selection/parallel_trainer.h"
#include "trainer/selection/scenarios/scenario_candidate.h"

namespace solvent {
namespace {

// The share of `max_seconds` by which the average has to be there, if a correction is to follow.
constexpr double kAverageShare = 0.5;
// The same for scenarios, which come between the two.
constexpr double kScenariosShare = 0.7;

// Corrections learn from the errors of held-out forecasts. A forecaster's errors on the samples
// that it was fitted to are smaller, and unlike those that it will make in use.
class Corrector {
 public:
  Corrector(const RecipeContext& job, const PointForecast& point, Selection& selection)
      : job_(job),
        point_(point),
        selection_(selection),
        first_(selection.candidates.size()),
        tuning_(OnHeldOut(job.Tuning())),
        // The last run is the chosen correction's, on all the held-out samples.
        trainer_(FineTuningCount(job.problem, job.space) + 1,
                 tuning_.StepsPerEpoch() * tuning_.loop.epochs, job.solves, job.context) {}

  // `scenarios` may be null. If they are given and win, they are marked as chosen.
  absl::Status Run(TrainingOptima& optima, ScenarioCandidate* scenarios) && {
    SOLVENT_RETURN_IF_ERROR(optima.Complete(tuning_.train));
    SOLVENT_RETURN_IF_ERROR(FineTune());
    SOLVENT_ASSIGN_OR_RETURN(const double supported, Judge());
    const bool by_scenarios = scenarios != nullptr && Prefers(*scenarios);
    const double share = by_scenarios ? 0 : (job_.space.must_be_tuned ? 1 : supported);
    best_->finalist = true;
    best_->summary.set_weight(share);
    (by_scenarios ? scenarios->candidate : (share > 0 ? *best_ : average()))
        .summary.set_chosen(true);
    if (share > 0 && !best_->outcome.out_of_time && !selection_.out_of_time)
      SOLVENT_RETURN_IF_ERROR(TrainOnAll());
    *best_->model.mutable_forecast() = average().model.forecast();
    *best_->model.mutable_corrected()->mutable_mixture() = average().model.point().mixture();
    // One that was not kept is still tested, in full, to show what it would have done.
    best_->model.mutable_corrected()->set_share(share > 0 ? share : 1);
    selection_.effort = trainer_.effort();
    return absl::OkStatus();
  }

 private:
  TrainedCandidate& average() { return selection_.candidates[first_ - 1]; }

  CostTraining OnHeldOut(CostTraining training) const {
    const std::vector<int>& samples = point_.held_out;
    const auto split = samples.end() - static_cast<std::ptrdiff_t>(point_.validated);
    // A lone sample has to stand for both.
    training.train.assign(samples.begin(), split == samples.begin() ? samples.end() : split);
    training.validation.assign(split, samples.end());
    training.start = point_.forecasts;
    return training;
  }

  absl::Status FineTune() {
    const std::string_view loss = tuning_.loss->definition().name;
    std::vector<TrainedCandidate>& candidates = selection_.candidates;
    // The trainees refer to the candidates, which must not move.
    candidates.reserve(first_ + FineTuningCount(job_.problem, job_.space));
    ModelSettings settings = job_.space.model;
    for (const v1::Heads heads : HeadsToTry(job_.problem.data, job_.space.model.network.heads())) {
      settings.network.set_heads(heads);
      for (const double rate : FineTuningRates(job_.problem, job_.space)) {
        TrainedCandidate& tuned = candidates.emplace_back(TrainedCandidate::Named(
            absl::StrCat("the average, then ", heads == v1::HEADS_SHARED ? "shared " : "", loss,
                         " at rate ", rate),
            InitialCorrection(settings, job_.problem)));
        tuned.summary.set_decision_focused(loss != kMseLoss);
        tuned.summary.set_started_from(average().summary.name());
        trainees_.push_back({job_.problem, tuning_, tuned});
        trainees_.back().training.loop.learning_rate = rate;
      }
    }
    const std::optional<Race> race = RaceOf(job_.strategy());
    const bool relaxed = job_.strategy().relaxed();
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(
        trainees_,
        {.stage = !race ? "" : (relaxed ? "fine-tuning on the relaxation" : "fine-tuning"),
         .deadline = job_.budget.Deadline(kTrainingShare),
         .report_epochs = true,
         .race = race}));
    for (const Trainee& trainee : trainees_) trainee.candidate.RecordKeptEpoch(relaxed);
    best_ = BestCandidate(std::span(candidates).subspan(first_), [](const TrainedCandidate& one) {
      return one.summary.dropped_after_epoch() == 0;
    });
    return absl::OkStatus();
  }

  // Returns the share of the best correction that the evidence supports.
  absl::StatusOr<double> Judge() {
    const v1::SolveStrategy& strategy = job_.strategy();
    const size_t exact =
        strategy.relaxed() ? AffordableSamples(point_.validated, strategy.work()) : 0;
    job_.context.observer.OnStage({.name = "judging the correction",
                                   .solves = 3 * static_cast<double>(point_.validated + exact),
                                   .deadline = job_.budget.Deadline()});
    absl::StatusOr<double> evidence = Compare(tuning_.validation_solves, point_.validated);
    if (evidence.ok() && exact > 0 && SupportedShare(*evidence) > 0) {
      // Real decisions are too dear to prove a gain, but can show that the relaxation misleads.
      const absl::StatusOr<double> real = Compare(job_.space.training.validation_solves, exact);
      if (!real.ok() || *real < -1) evidence = real;
    }
    if (!absl::IsDeadlineExceeded(evidence.status()))
      return evidence.ok() ? absl::StatusOr<double>(SupportedShare(*evidence)) : evidence;
    selection_.out_of_time = true;
    return best_->score() < average().score() ? 0.5 : 0;
  }

  // Returns the evidence that the best correction beats the average, on the last `count` samples.
  absl::StatusOr<double> Compare(const ScoringSolves& options, size_t count) {
    // Drawn tasks are other ones than early stopping saw.
    SOLVENT_ASSIGN_OR_RETURN(
        const std::vector<Case> cases,
        ValidationCases(*job_.problem.tasks, std::span(point_.held_out).last(count), tuning_.seed,
                        /*round=*/1));
    std::vector<std::unique_ptr<Policy>> models;
    models.push_back(MakeDifferentiableModel(best_->model, job_.context.device, point_.forecasts));
    models.push_back(std::make_unique<ForecastTable>(*point_.forecasts));
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseScores> scores,
                             ScoreCases(job_.problem, options, std::move(models), cases,
                                        job_.budget.Deadline(), job_.solves));
    const std::unique_ptr<const Supervision> supervision = SupervisionOf(job_.problem);
    RecordScore(MeanOver(scores[0]), *supervision, options.decisions.relax(), best_->summary);
    RecordScore(MeanOver(scores[1]), *supervision, options.decisions.relax(), average().summary);
    if (compared_.empty()) compared_ = scores;
    return Evidence(scores[0], scores[1], {});
  }

  // Scenarios are the sounder way to allow for uncertainty, so a correction must beat them clearly.
  bool Prefers(const ScenarioCandidate& scenarios) {
    if (compared_.empty()) return scenarios.candidate.score() < average().score();
    return Evidence(scenarios.scores, compared_[1], {}) > 0 &&
           Evidence(compared_[0], scenarios.scores, {}) <= 1;
  }

  // Goes on briefly with the validation samples too, which are the latest. Its rate falls to zero,
  // which also settles the noise of the steps before.
  absl::Status TrainOnAll() {
    const auto trainee =
        std::ranges::find(trainees_, best_, [](const Trainee& one) { return &one.candidate; });
    CostTraining training = trainee->training;
    training.train = point_.held_out;
    training.validation.clear();
    training.loop.epochs = std::max(1, (best_->outcome.kept_epoch + 2) / 3);
    training.loop.patience = 0;
    training.loop.keep = LoopSettings::Keep::kLast;
    TrainedCandidate again = *best_;
    const Trainee last{job_.problem, std::move(training), again};
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(
        {&last, 1},
        {.stage = "fine-tuning on the latest samples too", .deadline = job_.budget.Deadline()}));
    selection_.out_of_time |= again.outcome.out_of_time;
    best_->model = std::move(again.model);
    return absl::OkStatus();
  }

  const RecipeContext& job_;
  const PointForecast& point_;
  Selection& selection_;
  // The index of the first correction among the candidates. The average is the one before.
  const size_t first_;
  const CostTraining tuning_;
  ParallelTrainer trainer_;
  std::vector<Trainee> trainees_;
  TrainedCandidate* best_ = nullptr;
  // The regrets of that correction and of the average on the validated samples, if there was time.
  std::vector<CaseScores> compared_;
};

}  // namespace

absl::StatusOr<Selection> RunAverageRecipe(const RecipeContext& job) {
  const bool corrects = FineTuningCount(job.problem, job.space) > 0;
  // Fitting the forecasters takes no solves, and weighing them takes few, so the workers meanwhile
  // solve the optima that the corrections will need. Weighing solves those of the latest samples.
  TrainingOptima optima(job);
  if (corrects) {
    const TimeFolds folds = MakeTimeFolds(job.problem.data);
    const std::span<const int> held_out = folds.held_out();
    const size_t weighed = AffordableSamples(held_out.size(), TrainingWork(job.strategy()));
    SOLVENT_RETURN_IF_ERROR(optima.Start(held_out.first(held_out.size() - weighed)));
  }
  SOLVENT_ASSIGN_OR_RETURN(PointForecast point,
                           MakePointForecast(job, corrects ? kAverageShare : 1));
  std::optional<ScenarioCandidate> scenarios;
  if (corrects && HasUncertainEntries(job.problem) && !job.space.must_be_tuned) {
    auto tried =
        TryScenarios(job, point, point.candidates.back(), job.budget.Deadline(kScenariosShare));
    if (!tried.ok() && !absl::IsDeadlineExceeded(tried.status())) return tried.status();
    point.out_of_time |= !tried.ok();
    if (tried.ok()) scenarios = *std::move(tried);
  }
  Selection selection{.candidates = std::move(point.candidates),
                      .out_of_time = point.out_of_time,
                      .baselines = std::move(point.baselines)};
  if (corrects) {
    SOLVENT_RETURN_IF_ERROR(
        Corrector(job, point, selection).Run(optima, scenarios ? &*scenarios : nullptr));
    if (scenarios) selection.candidates.push_back(std::move(scenarios->candidate));
  } else {
    selection.candidates.back().summary.set_chosen(true);
  }
  return selection;
}

}  // namespace solvent
