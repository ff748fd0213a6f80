// The stored form that the constant, ridge and the MLP share.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_PERCEPTRON_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_PERCEPTRON_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "trainer/models/forecasters/forecaster_kind.h"

namespace solvent {

void AddLayer(const v1::Layer& layer, std::span<const float> inputs, std::span<float> outputs);
absl::Status CheckLayer(std::string_view name, const v1::Layer& layer, std::int64_t inputs,
                        std::int64_t outputs);

// Returns a kind that is stored as a Perceptron.
ForecasterKind PerceptronKind(std::string_view name, ForecasterKind::Response response,
                              decltype(ForecasterKind::fit) fit);
v1::Perceptron ZeroPerceptron(RowShape shape);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_PERCEPTRON_H_
