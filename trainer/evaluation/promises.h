// Whether a model's service levels and intervals held on its test samples.
#ifndef SOLVENT_TRAINER_EVALUATION_PROMISES_H_
#define SOLVENT_TRAINER_EVALUATION_PROMISES_H_

#include <span>

#include "solvent/v1/report.pb.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Sets a result's `service` and `calibration`. `blocks` is as in TestDesign.
void CheckPromises(const Aims& aims,
                   const google::protobuf::RepeatedPtrField<v1::TestedSample>& tested,
                   std::span<const int> blocks, v1::JobResult& result);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_PROMISES_H_
