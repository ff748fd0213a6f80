// A stored model on new samples.
#ifndef SOLVENT_TRAINER_JOBS_DECISIONS_H_
#define SOLVENT_TRAINER_JOBS_DECISIONS_H_

#include "absl/functional/function_ref.h"
#include "solvent/v1/trainer_service.pb.h"
#include "trainer/jobs/model_cache.h"
#include "trainer/jobs/waiting.h"

namespace solvent {

// Sends the decisions as they come, all but the last message, which it returns. `send` is false
// once the caller has gone.
absl::StatusOr<v1::PredictResponse> Decide(Workshop& workshop, ModelCache& models,
                                           const v1::PredictRequest& request,
                                           absl::FunctionRef<bool(const v1::PredictResponse&)> send,
                                           Abandoned abandoned);

absl::StatusOr<v1::EvaluateResponse> Score(Workshop& workshop, ModelCache& models,
                                           const v1::EvaluateRequest& request, Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_DECISIONS_H_
