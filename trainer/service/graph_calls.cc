#include "trainer/service/graph_calls.h"

#include "trainer/kinds/graphs/graph_model.h"
#include "trainer/kinds/job_kinds.h"
#include "trainer/models/stored_model.h"

namespace solvent {

absl::StatusOr<v1::PredictGraphsResponse> AnswerGraphs(TrainerResources& resources,
                                                       ModelCache& models,
                                                       const v1::PredictGraphsRequest& request,
                                                       Abandoned abandoned) {
  SOLVENT_ASSIGN_OR_RETURN(const ModelCache::Model loaded, models.Get(request.model()));
  const v1::StoredModel& model = loaded->stored;
  if (!model.has_graph())
    return BadInput("the model predicts costs from a table, and takes no graphs");
  SOLVENT_ASSIGN_OR_RETURN(
      std::vector<Instance> instances,
      ReadInstances(request.files(), resources.uploads, resources.options.limits));
  const std::unique_ptr<const GraphObjective> objective =
      GraphObjectiveOf(model.provenance().spec());
  SOLVENT_RETURN_IF_ERROR(objective->FitAll(request.score(), instances));
  const GraphModel network(model, *objective, loaded->device);
  const StopOnHangUp stop(abandoned);
  SOLVENT_ASSIGN_OR_RETURN(
      const std::vector<v1::GraphAnswer> answers,
      network.Answer({FlattenParameters(model.graph().parameters()), loaded->device}, instances,
                     stop.token()));
  v1::PredictGraphsResponse response;
  response.mutable_answers()->Assign(answers.begin(), answers.end());
  if (!request.score()) return response;

  SOLVENT_RETURN_IF_ERROR(resources.pool->AwaitWorker());
  PoolLane lane(*resources.pool, "an evaluation", stop.token());
  JobSolves solves(lane);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> optima,
                           objective->SolveAll(instances, solves));
  for (int i = 0; i < optima.size(); ++i) response.mutable_answers(i)->set_optimum(optima[i]);
  SOLVENT_ASSIGN_OR_RETURN(*response.mutable_result(),
                           network.Score(instances, answers, optima, stop.token()));
  *response.mutable_result()->mutable_solves() = solves.counts();
  return response;
}

}  // namespace solvent
