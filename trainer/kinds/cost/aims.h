#ifndef SOLVENT_TRAINER_KINDS_COST_AIMS_H_
#define SOLVENT_TRAINER_KINDS_COST_AIMS_H_

#include "absl/status/statusor.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Checks a job's `risk`, and returns it as plain settings.
absl::StatusOr<Aims> AimsOf(const v1::CostPrediction& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_AIMS_H_
