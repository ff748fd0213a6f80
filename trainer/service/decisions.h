// The call Predict, which makes a stored model's decisions for new samples.
#ifndef SOLVENT_TRAINER_SERVICE_DECISIONS_H_
#define SOLVENT_TRAINER_SERVICE_DECISIONS_H_

#include "absl/functional/function_ref.h"
#include "solvent/v1/trainer_service.pb.h"
#include "trainer/service/model_cache.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// Sends the decisions as they come, all but the last message, which it returns. `send` is false
// once the caller has gone.
absl::StatusOr<v1::PredictResponse> Decide(TrainerResources& resources, ModelCache& models,
                                           const v1::PredictRequest& request,
                                           absl::FunctionRef<bool(const v1::PredictResponse&)> send,
                                           Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_DECISIONS_H_
