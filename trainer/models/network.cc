#include "trainer/models/network.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "trainer/models/plain_heads.h"
#include "trainer/models/stored_model.h"
#include "trainer/models/torch_back_end.h"

namespace solvent {
namespace {

// Far outside the training range, an exponential would overflow.
constexpr double kLargestExponent = 40;

std::unique_ptr<NetworkBackEnd> BackEndFor(const v1::StoredModel& model, Device device) {
  if (device == Device::kCpu && PlainHeads::Supports(model))
    return std::make_unique<PlainHeads>(model);
  return MakeTorchBackEnd(model, device);
}

}  // namespace

Network::Network(const v1::StoredModel& model, Device device)
    : model_(model),
      stored_weights_(FlattenParameters(model), device),
      back_end_(BackEndFor(model, device)) {}

Predictions Network::PredictWith(const DeviceVector& weights, const Dataset& data,
                                 std::span<const Case> cases) const {
  // The cases go through in parts, so that the graph of many tasks is never held at once.
  const size_t part_size = model_.has_gnn() ? 32 : 1024;
  Predictions all{.width = static_cast<size_t>(model_.cost_names_size())};
  for (size_t start = 0; start < cases.size(); start += part_size) {
    const auto part = cases.subspan(start, std::min(part_size, cases.size() - start));
    const Predictions some = Rescale(
        back_end_->Run(weights, Standardize(data, part), part, /*differentiable=*/false).outputs);
    all.costs.insert(all.costs.end(), some.costs.begin(), some.costs.end());
  }
  return all;
}

Network::Pass Network::Forward(const DeviceVector& weights, const Dataset& data,
                               std::span<const Case> cases) const {
  NetworkBackEnd::Pass raw =
      back_end_->Run(weights, Standardize(data, cases), cases, /*differentiable=*/true);
  Pass pass{Rescale(raw.outputs)};
  // The derivative of a cost in its output is its scale or, under the log link, the cost itself.
  const Doubles slopes = model_.log_link() ? pass.predictions.costs : View(model_.output_scales());
  pass.backward = [slopes = std::vector(slopes.begin(), slopes.end()),
                   backward = std::move(raw.backward)](Doubles cost_gradient) {
    std::vector<float> gradient(cost_gradient.size());
    for (size_t start = 0; start < gradient.size(); start += slopes.size()) {
      for (size_t k = 0; k < slopes.size(); ++k)
        gradient[start + k] = static_cast<float>(cost_gradient[start + k] * slopes[k]);
    }
    return backward(gradient);
  };
  return pass;
}

std::vector<float> Network::Standardize(const Dataset& data, std::span<const Case> cases) const {
  const Doubles means = View(model_.feature_means());
  const Doubles scales = View(model_.feature_scales());
  std::vector<float> features;
  features.reserve(cases.size() * data.Features(0).size());
  for (const Case& one : cases) {
    for (int row = 0; row < data.feature_rows(); ++row) {
      const Doubles raw = data.FeaturesOfCost(one.sample, row);
      for (int f = 0; f < raw.size(); ++f) {
        features.push_back(static_cast<float>((raw[f] - means[f]) / scales[f]));
      }
    }
  }
  return features;
}

Predictions Network::Rescale(std::span<const float> outputs) const {
  const Doubles scales = View(model_.output_scales());
  Predictions predictions{scales.size(), std::vector<double>(outputs.size())};
  for (size_t start = 0; start < predictions.costs.size(); start += scales.size()) {
    for (size_t k = 0; k < scales.size(); ++k) {
      const double output = outputs[start + k];
      predictions.costs[start + k] =
          (model_.log_link() ? std::exp(std::min(output, kLargestExponent)) : output) * scales[k];
    }
  }
  return predictions;
}

}  // namespace solvent
