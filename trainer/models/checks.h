// Clients send models to the trainer, so nothing in a model is followed before it is checked.
#ifndef SOLVENT_TRAINER_MODELS_CHECKS_H_
#define SOLVENT_TRAINER_MODELS_CHECKS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "common/milp.h"
#include "solvent/v1/stored_model.pb.h"

namespace solvent {

// Whether a model can predict costs that it has never seen.
inline bool TakesAnyCosts(const v1::Inputs& inputs) {
  return inputs.shared_head() && inputs.features_per_cost();
}

// These refuse numbers that are not `count` finite ones or, with `positive`, positive ones.
absl::Status CheckNumbers(std::string_view field, Doubles values, int count, bool positive);
absl::Status CheckFloats(std::string_view field, std::span<const float> values, std::int64_t count);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_CHECKS_H_
