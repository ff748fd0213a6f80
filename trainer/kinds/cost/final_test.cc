#include "trainer/kinds/cost/final_test.h"

#include <algorithm>
#include <utility>

#include "trainer/evaluation/seen_samples.h"
#include "trainer/evaluation/task_distance.h"
#include "trainer/evaluation/verdicts.h"
#include "trainer/kinds/cost/monitoring.h"
#include "trainer/kinds/cost/report_figures.h"
#include "trainer/kinds/cost/test_plan.h"
#include "trainer/models/policies/description.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/averaging/forecaster_specs.h"

namespace solvent {
namespace {

// Returns the chosen candidate, then the other one of any contest, and then any others to test.
std::vector<size_t> TestedCandidates(const Selection& selection) {
  std::vector<size_t> tested = {selection.chosen};
  const auto add = [&](size_t candidate) {
    if (std::ranges::count(tested, candidate) == 0) tested.push_back(candidate);
  };
  if (selection.contest) {
    add(selection.contest->point_forecast);
    add(selection.contest->refined);
  }
  if (selection.tuning) {
    add(selection.tuning->first);
    add(selection.tuning->second);
  }
  return tested;
}

// The distributions that a model holds beside its policy. With no time left they are left out.
absl::Status AddDistributions(const CostJob& job, const CostSettings& settings,
                              const Selection& selection, std::int64_t work,
                              const JobContext& context, JobSolves& solves,
                              v1::StoredModel& model) {
  const ProblemData& problem = job.problem;
  // Under a service level the rival is all that the model can be judged against.
  const FitRequest request{.seed = settings.training.seed,
                           .check = problem.aims.service.empty()
                                        ? StopSoonAfter(context.stop, context.deadline)
                                        : StopAt(context.stop)};
  SOLVENT_ASSIGN_OR_RETURN(
      const BaselineForecasts held_out,
      selection.held_out ? *selection.held_out : HoldOutBaselines(problem, request));
  if (!model.has_distribution()) {
    // A recipe with no folds has a linear forecast, whose errors are much like those of ridge.
    const auto ridge =
        std::ranges::find(held_out.baselines, kRidgeForecaster, &FittedForecaster::place);
    SOLVENT_ASSIGN_OR_RETURN(
        std::optional<v1::Distribution> distribution,
        FitForIntervals(
            problem.data, held_out.samples,
            selection.held_out_forecast ? selection.held_out_forecast->all() : ridge->held_out,
            request));
    if (distribution) *model.mutable_distribution() = *std::move(distribution);
  }
  if (!selection.held_out && !model.baselines().has_boosted_trees()) return absl::OkStatus();
  SOLVENT_ASSIGN_OR_RETURN(
      std::optional<v1::Rival> rival,
      FitRival({problem, settings.training.seed, settings.evaluation.solves, solves}, held_out,
               work, request));
  if (rival) *model.mutable_rival() = *std::move(rival);
  return absl::OkStatus();
}

// Training for decisions bends a network's outputs away from forecasts, and a fit under the log
// link finds less than the mean. Such a network leaves the forecast to a baseline.
v1::Forecast ForecastBeside(const v1::StoredModel& model, bool is_regression) {
  const v1::Network& network = *PartsOf(model).network;
  const v1::StoredBaselines& baselines = model.baselines();
  if (!is_regression || network.log_link())
    return ForecastBy(baselines.has_ridge() ? baselines.ridge() : baselines.mean());
  v1::Forecaster itself;
  itself.set_name("regression");
  *itself.mutable_network() = network;
  return ForecastBy(std::move(itself));
}

absl::StatusOr<v1::StoredModel> CompleteModel(const TrainedCandidate& chosen, const CostJob& job,
                                              const Selection& selection,
                                              const JobContext& context) {
  const ProblemData& problem = job.problem;
  const CostTraining& training = job.settings.training;
  v1::StoredModel model = chosen.model;
  v1::Provenance& provenance = *model.mutable_provenance();
  *provenance.mutable_training_tasks() = SampleTrainingTasks(
      *training.tasks, problem.data.train, training.seed, model.inputs().shared_head());
  RecordSeenSamples(problem.data, provenance);
  if (SupervisionOf(problem)->has_costs()) {
    SOLVENT_ASSIGN_OR_RETURN(*model.mutable_baselines(),
                             selection.baselines
                                 ? *selection.baselines
                                 : FitBaselines(problem.data, {.seed = training.seed}, context));
    // An earlier model may have been trained for decisions.
    const bool is_regression = !chosen.summary.decision_focused() && job.earlier == nullptr;
    if (!model.has_forecast()) *model.mutable_forecast() = ForecastBeside(model, is_regression);
  }
  return model;
}

}  // namespace

absl::StatusOr<FinishedJob> TestSelection(const CostJob& job, const v1::JobSpec& spec,
                                          const CostSettings& settings, const Selection& selection,
                                          const v1::SolveStrategy& strategy,
                                          const JobContext& context, JobSolves& solves) {
  const ProblemData& problem = job.problem;
  const Device device = context.device;
  const std::vector<size_t> tested = TestedCandidates(selection);
  FinishedJob finished;
  SOLVENT_ASSIGN_OR_RETURN(finished.model, CompleteModel(selection.candidates[selection.chosen],
                                                         job, selection, context));
  if (finished.model.has_forecast()) {
    absl::Status added = AddDistributions(job, settings, selection, strategy.work(), context,
                                          solves, finished.model);
    if (!added.ok() && !absl::IsDeadlineExceeded(added)) return added;
  }
  // A model that a user could not load must fail its job now.
  SOLVENT_RETURN_IF_ERROR(ValidateStoredModel(finished.model));
  *finished.model.mutable_provenance()->mutable_spec() = spec;
  std::vector<const v1::StoredModel*> models = {&finished.model};
  for (size_t i = 1; i < tested.size(); ++i)
    models.push_back(&selection.candidates[tested[i]].model);
  Evaluation evaluation;
  const auto with_check = [&](EvaluationSettings some) {
    some.baseline_check = StopSoonAfter(context.stop, context.deadline);
    return some;
  };
  if (!problem.data.test.empty()) {
    SOLVENT_ASSIGN_OR_RETURN(
        evaluation, Evaluate(problem, with_check(TestSettings(problem, settings, strategy)), models,
                             device, solves));
    if (problem.tasks->varies() && problem.carried.empty())
      AddTaskDistances(problem, finished.model, evaluation);
  }
  v1::JobResult& result = finished.result = evaluation.result;
  result.set_uncertainty(DescribeUncertainty(finished.model));
  if (finished.model.has_carrying() && result.carrying().empty())
    result.add_carrying(DescribeCarrying(finished.model.carrying()));
  const auto place_of = [&](size_t candidate) -> size_t {
    return std::ranges::find(tested, candidate) - tested.begin();
  };
  const bool is_screened = !evaluation.screened.empty();
  // How many of those were tested by real decisions.
  const size_t exact = evaluation.scores.empty() ? 0 : (is_screened ? 1 : tested.size());
  for (size_t i = 1; i < exact; ++i)
    evaluation.scores[i].name = selection.candidates[tested[i]].summary.name();
  const auto judge = [&](Refinement refinement, size_t with, size_t without) {
    const std::vector<TestScores>& scores = is_screened ? evaluation.screened : evaluation.scores;
    v1::Comparison comparison = JudgeRefinement(refinement, scores[place_of(with)],
                                                scores[place_of(without)], evaluation.design);
    if (is_screened) comparison.mutable_verdict()->append(" That is on the relaxation.");
    return comparison;
  };
  if (selection.contest && exact > 0) {
    const auto [plain, refined] = *selection.contest;
    const bool is_uncertain =
        HasUncertainEntries(problem) || selection.candidates[refined].model.has_scenarios();
    *result.mutable_decision_focus() =
        judge(is_uncertain ? Refinement::kUncertainty : Refinement::kDecisionFocus, refined, plain);
  }
  if (selection.tuning && exact > 0) {
    *result.mutable_tuning() =
        judge(Refinement::kTuning, selection.tuning->second, selection.tuning->first);
  }
  result.set_out_of_time(selection.out_of_time);
  for (const TrainedCandidate& candidate : selection.candidates) {
    if (candidate.outcome.out_of_time) result.set_out_of_time(true);
    if (!settings.search) continue;
    v1::Candidate& summary = *result.add_candidates() = candidate.summary;
    const size_t place = place_of(&candidate - selection.candidates.data());
    summary.set_chosen(place == 0);
    if (place < exact) *summary.mutable_regrets() = RegretsOf(problem, evaluation.scores[place]);
  }
  if (job.larger) {
    const v1::StoredModel grown = WithCosts(finished.model, job.larger->data.cost_names);
    // The solves of the larger tasks were not probed, so they take the job's own options.
    SOLVENT_ASSIGN_OR_RETURN(
        const Evaluation larger,
        Evaluate(*job.larger, with_check(job.settings.evaluation), {{&grown}}, device, solves));
    *result.mutable_larger_tasks() = larger.result.regrets();
  }
  SOLVENT_RETURN_IF_ERROR(AddMonitoring(problem, selection, evaluation, context, finished));
  finished.report = ReportFigures(problem, selection, evaluation);
  std::move(evaluation.tested).MoveTo(problem, finished.report);
  return finished;
}

}  // namespace solvent
