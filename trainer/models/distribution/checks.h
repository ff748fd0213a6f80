#ifndef SOLVENT_TRAINER_MODELS_DISTRIBUTION_CHECKS_H_
#define SOLVENT_TRAINER_MODELS_DISTRIBUTION_CHECKS_H_

#include "absl/status/status.h"
#include "solvent/v1/stored_model.pb.h"

namespace solvent {

absl::Status CheckDistribution(const v1::Distribution& distribution, const v1::Inputs& inputs);
// The distribution must be valid.
absl::Status CheckPlanning(const v1::Planning& planning, const v1::Distribution& distribution);
// The model's inputs and baselines must be valid.
absl::Status CheckRival(const v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_DISTRIBUTION_CHECKS_H_
