#ifndef SOLVENT_TRAINER_KINDS_COST_RETRAIN_SPEC_H_
#define SOLVENT_TRAINER_KINDS_COST_RETRAIN_SPEC_H_

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"

namespace solvent {

// Returns the spec of the job that made `live`, with the files and limits of a spec that has
// `retrain`. Given its own result, it returns that again.
absl::StatusOr<v1::JobSpec> RetrainingSpec(const v1::JobSpec& given, const v1::StoredModel& live);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_RETRAIN_SPEC_H_
