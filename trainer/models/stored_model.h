// A model as a whole, with no LibTorch in it.
#ifndef SOLVENT_TRAINER_MODELS_STORED_MODEL_H_
#define SOLVENT_TRAINER_MODELS_STORED_MODEL_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/checks.h"
#include "trainer/models/network.h"
#include "trainer/models/parameter_shapes.h"
#include "trainer/models/policies/policy.h"

namespace solvent {

inline constexpr int kModelFormatVersion = 4;

// The fields of a job that give the architecture of a model's network, or of the linear correction
// that it could be given. Those of the GNN are absent if it has none.
v1::NetworkSpec NetworkOf(const v1::StoredModel& model);

absl::Status CheckGraphNetwork(const v1::GraphNetworkSpec& network);
absl::Status CheckSetChoices(const v1::SetPrediction& job);

// Returns the same weights for other costs. TakesAnyCosts must hold.
v1::StoredModel WithCosts(v1::StoredModel model, std::span<const std::string> cost_names);

// Hashes all that the model has learned. For a network alone, that is its parameters as
// little-endian floats.
std::string WeightsSha256(const v1::StoredModel& model);

absl::Status ValidateStoredModel(const v1::StoredModel& model);
// Parses and validates a model.pb of any released format, and brings it up to date.
absl::StatusOr<v1::StoredModel> ParseStoredModel(std::string_view bytes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_STORED_MODEL_H_
