// The stored form of a network, with no LibTorch in it.
#ifndef SOLVENT_TRAINER_MODELS_STORED_MODEL_H_
#define SOLVENT_TRAINER_MODELS_STORED_MODEL_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/parameter_shapes.h"

namespace solvent {

inline constexpr int kModelFormatVersion = 4;
inline constexpr int kMostHiddenUnits = 4096;

// The fields of a job that give this architecture. Those of the GNN are absent if it has none.
v1::NetworkSpec NetworkOf(const v1::StoredModel& model);

absl::Status CheckLayerChoice(v1::GnnLayer layer, v1::Aggregation aggregation);
absl::Status CheckGraphNetwork(const v1::GraphNetworkSpec& network);
absl::Status CheckSetChoices(const v1::SetPrediction& job);

// Draws each parameter from U(-1, 1) / sqrt(fan_in), as PyTorch's linear layers do, but for
// the gains, which start at zero.
void InitializeParameters(std::uint64_t seed, v1::StoredModel& model);

// Returns the model with a new GNN that has no effect yet, so that it predicts what it did.
v1::StoredModel WithGnn(const v1::StoredModel& model, const v1::GnnShape& gnn, std::uint64_t seed);

std::vector<float> FlattenParameters(const v1::StoredModel& model);
void SetParameters(std::span<const float> flat, v1::StoredModel& model);

// Returns the same weights for other costs. The model must have one head for all, and features for
// each cost.
v1::StoredModel WithCosts(v1::StoredModel model, std::span<const std::string> cost_names);

std::string WeightsSha256(const v1::StoredModel& model);

absl::Status ValidateStoredModel(const v1::StoredModel& model);
// Parses and validates a model.pb of any released format, and brings its schema up to date.
absl::StatusOr<v1::StoredModel> ParseStoredModel(std::string_view bytes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_STORED_MODEL_H_
