#include "trainer/jobs/graph_calls.h"

#include "trainer/graph_jobs/graph_model.h"

namespace solvent {

absl::StatusOr<v1::PredictGraphsResponse> AnswerGraphs(Workshop& workshop, ModelCache& models,
                                                       const v1::PredictGraphsRequest& request,
                                                       Abandoned abandoned) {
  SOLVENT_ASSIGN_OR_RETURN(const ModelCache::Model loaded, models.Get(request.model()));
  const v1::StoredModel& model = loaded->stored;
  if (!model.has_graph())
    return BadInput("the model predicts costs from a table, and takes no graphs");
  SOLVENT_ASSIGN_OR_RETURN(
      std::vector<Instance> instances,
      ReadInstances(request.files(), workshop.uploads, workshop.options.limits));
  SOLVENT_RETURN_IF_ERROR(FitToJob(model.spec(), request.score(), instances));
  const StopOnHangUp stop(abandoned);
  SOLVENT_ASSIGN_OR_RETURN(
      const std::vector<v1::GraphAnswer> answers,
      GraphModel(model, loaded->device).Answer(loaded->weights, instances, stop.token()));
  v1::PredictGraphsResponse response;
  response.mutable_answers()->Assign(answers.begin(), answers.end());
  if (!request.score()) return response;

  SOLVENT_RETURN_IF_ERROR(workshop.pool->AwaitWorker());
  PoolLane lane(*workshop.pool, "an evaluation", stop.token());
  JobSolves solves(lane);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> optima,
                           SolveInstances(model.spec(), instances, solves));
  for (int i = 0; i < optima.size(); ++i) response.mutable_answers(i)->set_optimum(optima[i]);
  SOLVENT_ASSIGN_OR_RETURN(
      *response.mutable_result(),
      ScoreAnswers(model, loaded->device, instances, ValuesOf(answers), optima, stop.token()));
  *response.mutable_result()->mutable_solves() = solves.counts();
  return response;
}

}  // namespace solvent
