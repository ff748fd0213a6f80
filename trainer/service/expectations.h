#ifndef SOLVENT_TRAINER_SERVICE_EXPECTATIONS_H_
#define SOLVENT_TRAINER_SERVICE_EXPECTATIONS_H_

#include "solvent/v1/monitoring.pb.h"
#include "trainer/evaluation/evaluation.h"
#include "trainer/service/model_requests.h"

namespace solvent {

// Sets what `predict` would have expected of the latest scored samples against what came of them.
// `scored` is the evaluation of the problem's test samples.
absl::Status CompareExpectations(const ModelAndSamples& loaded, const Evaluation& scored,
                                 const v1::SolveOptions& options, PoolLane& lane,
                                 Abandoned abandoned, v1::Staleness& staleness);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_EXPECTATIONS_H_
