#ifndef SOLVENT_TRAINER_MODELS_CARRY_CHECK_CARRYING_H_
#define SOLVENT_TRAINER_MODELS_CARRY_CHECK_CARRYING_H_

#include "absl/status/status.h"
#include "solvent/v1/stored_model.pb.h"

namespace solvent {

// The model's inputs must be valid.
absl::Status CheckCarrying(const v1::Carrying& carrying, const v1::Inputs& inputs);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_CARRY_CHECK_CARRYING_H_
