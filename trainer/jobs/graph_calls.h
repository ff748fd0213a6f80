// Stored models of values or sets at work.
#ifndef SOLVENT_TRAINER_JOBS_GRAPH_CALLS_H_
#define SOLVENT_TRAINER_JOBS_GRAPH_CALLS_H_

#include "solvent/v1/trainer_service.pb.h"
#include "trainer/jobs/model_cache.h"
#include "trainer/jobs/waiting.h"

namespace solvent {

absl::StatusOr<v1::PredictGraphsResponse> AnswerGraphs(Workshop& workshop, ModelCache& models,
                                                       const v1::PredictGraphsRequest& request,
                                                       Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_GRAPH_CALLS_H_
