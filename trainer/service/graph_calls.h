// The call PredictGraphs, which applies a stored model of values or sets.
#ifndef SOLVENT_TRAINER_SERVICE_GRAPH_CALLS_H_
#define SOLVENT_TRAINER_SERVICE_GRAPH_CALLS_H_

#include "solvent/v1/trainer_service.pb.h"
#include "trainer/service/model_cache.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

absl::StatusOr<v1::PredictGraphsResponse> AnswerGraphs(TrainerResources& resources,
                                                       ModelCache& models,
                                                       const v1::PredictGraphsRequest& request,
                                                       Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_GRAPH_CALLS_H_
