#include "trainer/models/forecasters/perceptron.h"

#include <cmath>

#include "common/status_macros.h"
#include "trainer/models/checks.h"

namespace solvent {
namespace {

void AddPerceptron(const v1::Perceptron& model, std::span<const float> inputs,
                   std::optional<int> known_cost, std::span<float> outputs) {
  if (model.has_by_cost() && known_cost) {
    const v1::Layer& layer = model.by_cost();
    outputs[0] += layer.biases(*known_cost);
    for (int i = 0; i < inputs.size(); ++i)
      outputs[0] += inputs[i] * layer.weights(i * layer.biases_size() + *known_cost);
  } else {
    AddLayer(model.linear(), inputs, outputs);
  }
  if (!model.has_hidden()) return;
  std::vector<float> hidden(model.hidden().biases_size());
  AddLayer(model.hidden(), inputs, hidden);
  for (float& unit : hidden) unit /= 1 + std::exp(-unit);
  AddLayer(model.output(), hidden, outputs);
}

Predictions PredictByPerceptron(const v1::Forecaster& forecaster, const Dataset& data,
                                std::span<const Case> cases, const Predictions& given) {
  return PredictRows(
      forecaster, data, cases, given, [&](const ScaledRows& rows, std::span<float> outputs) {
        const auto [width, height] = rows.shape;
        for (size_t row = 0; row < rows.known_costs.size(); ++row) {
          AddPerceptron(forecaster.perceptron(), std::span(rows.inputs).subspan(row * width, width),
                        rows.known_costs[row], outputs.subspan(row * height, height));
        }
      });
}

absl::Status CheckPerceptron(const v1::Forecaster& forecaster, const v1::Inputs& inputs) {
  SOLVENT_ASSIGN_OR_RETURN(const RowShape shape, CheckRows(forecaster, inputs));
  const v1::Perceptron& model = forecaster.perceptron();
  const int known_costs = forecaster.known_costs_size();
  SOLVENT_RETURN_IF_ERROR(CheckLayer("linear", model.linear(), shape.inputs, shape.outputs));
  if (model.has_by_cost())
    SOLVENT_RETURN_IF_ERROR(CheckLayer("by_cost", model.by_cost(), shape.inputs, known_costs));
  if (!model.has_hidden()) return absl::OkStatus();
  const int units = model.hidden().biases_size();
  SOLVENT_RETURN_IF_ERROR(CheckLayer("hidden", model.hidden(), shape.inputs, units));
  return CheckLayer("output", model.output(), units, shape.outputs);
}

}  // namespace

void AddLayer(const v1::Layer& layer, std::span<const float> inputs, std::span<float> outputs) {
  const float* biases = layer.biases().data();
  for (size_t k = 0; k < outputs.size(); ++k) outputs[k] += biases[k];
  const float* weights = layer.weights().data();
  for (const float input : inputs) {
    // Most of the features of labels are zero.
    if (input != 0) {
      for (size_t k = 0; k < outputs.size(); ++k) outputs[k] += input * weights[k];
    }
    weights += outputs.size();
  }
}

absl::Status CheckLayer(std::string_view name, const v1::Layer& layer, std::int64_t inputs,
                        std::int64_t outputs) {
  SOLVENT_RETURN_IF_ERROR(Within(name, CheckFloats("biases", layer.biases(), outputs)));
  return Within(name, CheckFloats("weights", layer.weights(), inputs * outputs));
}

ForecasterKind PerceptronKind(std::string_view name, ForecasterKind::Response response,
                              decltype(ForecasterKind::fit) fit) {
  return {name, response, fit, v1::Forecaster::kPerceptron, CheckPerceptron, PredictByPerceptron};
}

v1::Perceptron ZeroPerceptron(RowShape shape) {
  v1::Perceptron model;
  model.mutable_linear()->mutable_weights()->Resize(shape.inputs * shape.outputs, 0);
  model.mutable_linear()->mutable_biases()->Resize(shape.outputs, 0);
  return model;
}

}  // namespace solvent
