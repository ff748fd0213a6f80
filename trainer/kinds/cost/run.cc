#include "trainer/kinds/cost/run.h"

#include <filesystem>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "trainer/kinds/cost/advice.h"
#include "trainer/kinds/cost/final_test.h"
#include "trainer/kinds/cost/job_size.h"
#include "trainer/kinds/cost/test_plan.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/stored_model.h"
#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/feature_importance.h"
#include "trainer/selection/recipe.h"
#include "trainer/solving/common_basis.h"
#include "trainer/training/cost_learner.h"
#include "trainer/training/stage_tracker.h"

namespace solvent {
namespace {

double SecondsSince(absl::Time start) { return absl::ToDoubleSeconds(absl::Now() - start); }

// The candidates that an earlier release left in a job's folder are not those that this one trains.
void StartAgainIfOutdated(const JobContext& context) {
  v1::JobChoices choices;
  std::error_code ignored;
  if (context.directory.empty() ||
      !std::filesystem::exists(context.directory / kCandidatesFolder, ignored) ||
      (LoadSideFile(context.directory / kChoicesFile, choices) &&
       choices.recipe_version() == kRecipeVersion))
    return;
  RemoveCheckpoints(context.directory);
  Diagnostics notes;
  notes.Note("started-again",
             "this release cannot go on from the job's checkpoints, so it starts again");
  context.observer.OnWarning(notes.all().front());
}

// Returns what an earlier start of the job chose or, without one, what the first solves suggest.
absl::StatusOr<v1::JobChoices> ChooseStrategy(const CostJob& job, const TimeBudget& budget,
                                              PoolLane& lane, const JobContext& context) {
  v1::JobChoices choices;
  const Path path = context.directory / kChoicesFile;
  if (!context.directory.empty() && LoadSideFile(path, choices)) return choices;
  context.observer.OnStage({"trying the first solves"});
  const auto warn_early = [&](double seconds) {
    // Solves this slow are not worth waiting for before the user hears of it.
    constexpr double kSlowSeconds = 5;
    if (seconds >= kSlowSeconds)
      context.observer.OnEstimate(EstimatedSeconds(
          job.problem, job.settings, {.exact_seconds = seconds}, lane.pool_threads()));
    return absl::OkStatus();
  };
  constexpr double kShareOfTime = 0.25;
  SOLVENT_ASSIGN_OR_RETURN(Probe probe, ProbeSolves(job.problem, job.settings.ForProbe(), lane,
                                                    budget.Deadline(kShareOfTime), warn_early));
  if (!job.spec.cost_prediction().training().has_staleness())
    probe.strategy.set_staleness(StalenessFor(job.problem, job.settings, probe.strategy));
  context.observer.OnEstimate(
      EstimatedSeconds(job.problem, job.settings, probe, lane.pool_threads()));
  *choices.mutable_strategy() = probe.strategy;
  choices.mutable_solves()->set_solved(probe.solves);
  choices.set_recipe_version(kRecipeVersion);
  if (!context.directory.empty() && (job.settings.search || !probe.strategy.summary().empty()))
    SOLVENT_RETURN_IF_ERROR(SaveSideFile(path, choices));
  return choices;
}

// The choices go into the model's spec, so that its predictions later start at the tiers where its
// test did, and so that it records the staleness.
v1::JobSpec WithStrategy(v1::JobSpec spec, const v1::SolveStrategy& strategy) {
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  if (!job.training().has_staleness()) job.mutable_training()->set_staleness(strategy.staleness());
  v1::EvaluationSpec& evaluation = *job.mutable_evaluation();
  for (v1::SolveOptions* options : {job.mutable_training()->mutable_solves(),
                                    evaluation.mutable_solves(), evaluation.mutable_decisions()})
    SetFirstTier(strategy, evaluation.solves().engine(), *options);
  return spec;
}

// The recipes other than auto train one model, which is then the only candidate.
absl::StatusOr<Selection> TrainOneModel(const CostJob& job, const CostSettings& settings,
                                        const ExpectedWork& work, JobSolves& solves,
                                        const JobContext& context) {
  context.observer.OnStage(
      {.solves = work.training_solves, .steps = work.steps, .deadline = context.deadline});
  const CostTraining& training = settings.training;
  Selection selection;
  TrainedCandidate& only = selection.candidates.emplace_back(TrainedCandidate::Named(
      "the model", InitialModel(settings.model, job.problem, job.earlier.get())));
  only.summary.set_decision_focused(training.loss->definition().name != kMseLoss);
  SOLVENT_ASSIGN_OR_RETURN(
      only.outcome,
      Train(MakeCostLearner(job.problem, training, only.model, solves, context), training.loop,
            context, *MutableNetworkOf(only.model).mutable_parameters()));
  selection.effort.set_network_seconds(only.outcome.network_seconds);
  return selection;
}

// The recipes of one model have their baselines fitted after training. Under a time limit no
// time may be left then, so the baselines come first, with a share of it.
absl::StatusOr<std::optional<v1::StoredBaselines>> FitBaselinesFirst(const ProblemData& problem,
                                                                     const CostSettings& settings,
                                                                     const JobContext& context) {
  if (settings.max_seconds == 0 || settings.search || !SupervisionOf(problem)->has_costs())
    return std::nullopt;
  constexpr double kShareOfTimeLeft = 0.25;
  const Fitting fitting{
      .seed = settings.training.seed,
      .deadline = absl::Now() + kShareOfTimeLeft * (context.deadline - absl::Now())};
  context.observer.OnStage({.name = "fitting the baselines", .deadline = fitting.deadline});
  return FitBaselines(problem.data, fitting, context);
}

absl::Status AddImportances(const ProblemData& problem, const CostSettings& settings,
                            const v1::SolveStrategy& strategy, Device device, JobSolves& solves,
                            FinishedJob& finished) {
  if (problem.data.file_name.empty() || problem.data.holds_decisions || !problem.carried.empty())
    return absl::OkStatus();
  const int scenarios = PartsOf(finished.model).scenarios;
  const ShuffleSettings shuffle{TuningOf(settings.training, strategy).validation_solves,
                                TrainingWork(strategy) * scenarios, settings.training.seed};
  SOLVENT_ASSIGN_OR_RETURN(
      const std::vector<v1::FeatureImportance> importances,
      MeasureImportances(problem, *MakePolicy(finished.model, device),
                         UsesForecast(finished.model.forecast()), shuffle, solves));
  finished.result.mutable_feature_importances()->Assign(importances.begin(), importances.end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FinishedJob> RunCostJob(const CostJob& job, PoolLane& lane,
                                       const JobContext& context, SharedOptima* of_periods) {
  const absl::Time start = absl::Now();
  const ProblemData& problem = job.problem;
  StageTracker tracker(context.observer, lane, Remedies(problem, job.settings));
  StartAgainIfOutdated(context);
  std::optional<TimeBudget> budget(std::in_place, job.settings.max_seconds, context.directory);
  const JobContext tracked{.observer = tracker,
                           .device = context.device,
                           .stop = context.stop,
                           .directory = context.directory,
                           .checkpoint_interval = context.checkpoint_interval,
                           .deadline = budget->Deadline()};
  SOLVENT_ASSIGN_OR_RETURN(const v1::JobChoices choices,
                           ChooseStrategy(job, *budget, lane, tracked));
  const v1::JobSpec spec = WithStrategy(job.spec, choices.strategy());
  const CostSettings settings = SettingsOf(spec, problem, job.earlier.get());
  const ExpectedWork work = ExpectedWorkOf(problem, settings, choices.strategy());

  JobSolves trials(lane);
  SOLVENT_ASSIGN_OR_RETURN(
      const std::string basis,
      FindCommonBasis(problem, choices.strategy(), settings.evaluation.solves.optima,
                      budget->Deadline(), trials));
  // Another period's basis may have led to another of several tied optima.
  SharedOptima own;
  SharedOptima& shared = of_periods != nullptr && basis.empty() ? *of_periods : own;
  // Sharing optima pays only where solves are expensive, and a drawn task never comes again.
  const bool shares_optima = choices.strategy().dear() && !problem.tasks->draws();
  JobSolves solves(lane, {context.stored_optima, shares_optima ? &shared : nullptr, basis});
  TestOptima test_optima(problem, settings, solves, context.stop);
  const auto run_recipe = [&] {
    if (!settings.search) return TrainOneModel(job, settings, work, solves, tracked);
    return RunRecipe({problem, *settings.search, choices, *budget, solves, tracked});
  };
  SOLVENT_ASSIGN_OR_RETURN(std::optional<v1::StoredBaselines> baselines,
                           FitBaselinesFirst(problem, settings, tracked));
  SOLVENT_ASSIGN_OR_RETURN(Selection selection, run_recipe());
  if (baselines) selection.baselines = std::move(baselines);
  // The limit is on training alone, and what training asked for ahead of need is of no more use.
  budget.reset();
  lane.set_deadline(absl::InfiniteFuture());
  lane.DropWork();
  v1::Timing timing = TrainingTiming(selection.effort, lane, SecondsSince(start));
  const double waited = lane.waiting_seconds();
  const double solved = lane.solving_seconds();

  tracker.OnStage({"testing", work.test_solves + work.screening_solves -
                                  static_cast<double>(test_optima.solved())});
  SOLVENT_RETURN_IF_ERROR(test_optima.Complete());
  SOLVENT_ASSIGN_OR_RETURN(
      FinishedJob finished,
      TestSelection(job, spec, settings, selection, choices.strategy(), tracked, solves));
  if (settings.search) {
    SOLVENT_RETURN_IF_ERROR(
        AddImportances(problem, settings, choices.strategy(), context.device, solves, finished));
  }
  v1::JobResult& result = finished.result;
  if (SupervisionOf(problem)->has_costs()) *result.mutable_strategy() = choices.strategy();
  timing.set_total_seconds(SecondsSince(start));
  AdviseOnWorkers(problem, settings.training.SamplesInFlight(), lane.waiting_seconds() - waited,
                  lane.solving_seconds() - solved, timing);
  *result.mutable_timing() = timing;
  AddCounts(choices.solves(), solves.counts());
  AddCounts(trials.counts(), solves.counts());
  *result.mutable_solves() = solves.counts();
  result.set_weights_sha256(WeightsSha256(finished.model));
  result.set_device(DeviceName(context.device));
  return finished;
}

}  // namespace solvent
