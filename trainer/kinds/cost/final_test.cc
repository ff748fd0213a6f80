#include "trainer/kinds/cost/final_test.h"

#include <algorithm>
#include <utility>

#include "trainer/evaluation/seen_samples.h"
#include "trainer/evaluation/task_distance.h"
#include "trainer/evaluation/verdicts.h"
#include "trainer/kinds/cost/report_figures.h"
#include "trainer/models/stored_model.h"
#include "trainer/selection/averaging/fitted_forecasters.h"

namespace solvent {
namespace {

// Returns the chosen candidate and then, if there is a contest, the other one in it.
std::vector<const TrainedCandidate*> TestedCandidates(const Selection& selection) {
  const TrainedCandidate* chosen = &selection.candidates[selection.chosen];
  if (!selection.contest) return {chosen};
  const auto [plain, refined] = *selection.contest;
  return {chosen, &selection.candidates[selection.chosen == plain ? refined : plain]};
}

void JudgeDecisionFocus(bool chosen_is_focused, bool is_uncertain, const Evaluation& evaluation,
                        v1::JobResult& result) {
  *result.mutable_decision_focus() =
      JudgeRefinement(is_uncertain ? Refinement::kUncertainty : Refinement::kDecisionFocus,
                      evaluation.scores[chosen_is_focused ? 0 : 1],
                      evaluation.scores[chosen_is_focused ? 1 : 0], evaluation.design);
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
  // A model that a user could not load must fail its job now.
  SOLVENT_RETURN_IF_ERROR(ValidateStoredModel(model));
  return model;
}

}  // namespace

absl::StatusOr<FinishedJob> TestSelection(const CostJob& job, const v1::JobSpec& spec,
                                          const CostSettings& settings, const Selection& selection,
                                          const JobContext& context, JobSolves& solves) {
  const ProblemData& problem = job.problem;
  const Device device = context.device;
  const std::vector<const TrainedCandidate*> tested = TestedCandidates(selection);
  FinishedJob finished;
  SOLVENT_ASSIGN_OR_RETURN(finished.model, CompleteModel(*tested.front(), job, selection, context));
  *finished.model.mutable_provenance()->mutable_spec() = spec;
  std::vector<const v1::StoredModel*> models = {&finished.model};
  if (tested.size() > 1) models.push_back(&tested[1]->model);
  Evaluation evaluation;
  const auto with_check = [&](EvaluationSettings some) {
    some.baseline_check = StopSoonAfter(context.stop, context.deadline);
    return some;
  };
  if (!problem.data.test.empty()) {
    SOLVENT_ASSIGN_OR_RETURN(
        evaluation, Evaluate(problem, with_check(settings.evaluation), models, device, solves));
    if (problem.tasks->varies() && problem.carried.empty())
      AddTaskDistances(problem, finished.model, evaluation);
  }
  v1::JobResult& result = finished.result = evaluation.result;
  result.set_uncertainty(DescribeUncertainty(finished.model));
  if (finished.model.has_carrying() && result.carrying().empty())
    result.add_carrying(DescribeCarrying(finished.model.carrying()));
  if (tested.size() > 1 && !evaluation.scores.empty()) {
    evaluation.scores[1].name = tested[1]->summary.name();
    JudgeDecisionFocus(selection.chosen == selection.contest->refined,
                       !result.uncertainty().empty(), evaluation, result);
  }
  result.set_out_of_time(selection.out_of_time);
  for (const TrainedCandidate& candidate : selection.candidates) {
    if (candidate.outcome.out_of_time) result.set_out_of_time(true);
    if (!settings.search) continue;
    v1::Candidate& summary = *result.add_candidates() = candidate.summary;
    summary.set_chosen(&candidate == tested.front());
    const size_t place = std::ranges::find(tested, &candidate) - tested.begin();
    if (place < tested.size() && !evaluation.scores.empty())
      *summary.mutable_regrets() = RegretsOf(problem, evaluation.scores[place]);
  }
  if (job.larger) {
    const v1::StoredModel grown = WithCosts(finished.model, job.larger->data.cost_names);
    // The solves of the larger tasks were not probed, so they take the job's own options.
    SOLVENT_ASSIGN_OR_RETURN(
        const Evaluation larger,
        Evaluate(*job.larger, with_check(job.settings.evaluation), {{&grown}}, device, solves));
    *result.mutable_larger_tasks() = larger.result.regrets();
  }
  finished.report = ReportFigures(problem, selection, evaluation);
  std::move(evaluation.tested).MoveTo(problem, finished.report);
  return finished;
}

}  // namespace solvent
