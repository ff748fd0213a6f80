#include "trainer/kinds/graphs/run.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "absl/time/clock.h"
#include "trainer/kinds/graphs/graph_learner.h"
#include "trainer/kinds/graphs/graph_model.h"
#include "trainer/kinds/graphs/scores.h"
#include "trainer/models/stored_model.h"
#include "trainer/training/time_budget.h"
#include "trainer/training/training_loop.h"

namespace solvent {
namespace {

template <typename Function>
double MeanOfEach(Doubles values, Function term) {
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), term) /
         static_cast<double>(values.size());
}

absl::StatusOr<v1::JobResult> TestGraphModel(const GraphJob& job, const GraphLabels& labels,
                                             const v1::StoredModel& stored, JobSolves& solves,
                                             const JobContext& context) {
  SOLVENT_RETURN_IF_ERROR(ValidateStoredModel(stored));
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> optima,
                           job.objective->SolveAll(job.test, solves));
  const GraphModel model(stored, *job.objective, context.device);
  SOLVENT_ASSIGN_OR_RETURN(
      const auto answers,
      model.Answer({FlattenParameters(stored.graph().parameters()), context.device}, job.test,
                   context.stop));
  SOLVENT_ASSIGN_OR_RETURN(v1::JobResult result,
                           model.Score(job.test, answers, optima, context.stop));
  if (labels.train.empty()) return result;
  const std::vector<double> constant(optima.size(), MeanOfEach(labels.train, std::identity()));
  if (const auto error = RelativeError(constant, optima))
    result.mutable_graph_scores()->set_constant_error(*error);
  return result;
}

}  // namespace

absl::StatusOr<FinishedJob> RunGraphJob(const GraphJob& job, PoolLane& lane,
                                        const JobContext& context) {
  const absl::Time start = absl::Now();
  const auto elapsed = [&] { return absl::ToDoubleSeconds(absl::Now() - start); };
  JobSolves solves(lane);
  FinishedJob finished{job.model};
  std::optional<TimeBudget> budget(std::in_place, job.max_seconds, context.directory);
  context.observer.OnStage({"labelling"});
  SOLVENT_ASSIGN_OR_RETURN(const GraphLabels labels,
                           job.objective->LabelsOf(job.train, job.validation, solves));
  if (const double scale = MeanOfEach(labels.train, [](double label) { return std::abs(label); });
      scale > 0)
    finished.model.mutable_graph()->set_value_scale(scale);
  context.observer.OnStage({});

  const double labelling_seconds = elapsed();
  JobContext timed = context;
  timed.deadline = budget->Deadline();
  SOLVENT_ASSIGN_OR_RETURN(
      const TrainingOutcome outcome,
      Train(MakeGraphLearner(job, labels, finished.model, context.device), job.loop, timed,
            *finished.model.mutable_graph()->mutable_parameters()));
  budget.reset();
  v1::Timing timing;
  timing.set_training_seconds(elapsed());
  timing.set_network_seconds(timing.training_seconds() - labelling_seconds);
  timing.set_waiting_seconds(lane.waiting_seconds());
  timing.set_solving_seconds(lane.solving_seconds());
  timing.set_worker_threads(lane.pool_threads());

  context.observer.OnStage({"testing"});
  SOLVENT_ASSIGN_OR_RETURN(finished.result,
                           TestGraphModel(job, labels, finished.model, solves, context));
  timing.set_total_seconds(elapsed());
  timing.set_more_workers_would_help(lane.waiting_seconds() >= 0.3 * timing.total_seconds());
  timing.set_advice(timing.more_workers_would_help()
                        ? "More workers would help: much of the job was waiting for optima."
                        : "More workers would not help: they solve only for the optima.");
  *finished.result.mutable_timing() = timing;
  *finished.result.mutable_solves() = solves.counts();
  finished.result.set_out_of_time(outcome.out_of_time);
  for (const std::string& note : job.notes.AsNotes()) finished.report.add_notes(note);
  v1::LearningCurve& curve = *finished.report.add_curves();
  curve.set_name("the model");
  curve.mutable_epochs()->Assign(outcome.epochs.begin(), outcome.epochs.end());
  return finished;
}

}  // namespace solvent
