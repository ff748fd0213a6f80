// The call Evaluate, which scores a stored model on samples whose costs are known.
#ifndef SOLVENT_TRAINER_SERVICE_EVALUATIONS_H_
#define SOLVENT_TRAINER_SERVICE_EVALUATIONS_H_

#include "solvent/v1/trainer_service.pb.h"
#include "trainer/service/model_cache.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

absl::StatusOr<v1::EvaluateResponse> EvaluateModel(TrainerResources& resources, ModelCache& models,
                                                   const v1::EvaluateRequest& request,
                                                   Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_EVALUATIONS_H_
