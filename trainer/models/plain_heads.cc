#include "trainer/models/plain_heads.h"

#include <cstdint>
#include <numeric>
#include <utility>

namespace solvent {

bool PlainHeads::Supports(const v1::StoredModel& model) {
  // Past this, a matrix product repays its dispatch.
  constexpr std::int64_t kMostProductsACase = 2048;
  // A correction to a long table's forecast may skip rows, which these loops do not.
  if (model.has_average() && model.features_per_cost()) return false;
  return !model.has_gnn() && model.hidden_units() == 0 &&
         std::int64_t{model.cost_names_size()} * model.feature_names_size() <= kMostProductsACase;
}

PlainHeads::PlainHeads(const v1::StoredModel& model)
    : costs_(model.cost_names_size()),
      width_(model.feature_names_size()),
      heads_(model.shared_head() ? 1 : costs_),
      features_per_cost_(model.features_per_cost()) {}

NetworkBackEnd::Pass PlainHeads::Run(const DeviceVector& weights, NetworkInputs inputs,
                                     std::span<const Case> cases, bool /*differentiable*/) const {
  Pass pass{Outputs(weights.OnCpu(), inputs.features, cases.size())};
  pass.backward = [this, features = std::move(inputs.features)](std::span<const float> slopes) {
    return DeviceVector(Gradient(features, slopes), Device::kCpu);
  };
  return pass;
}

template <typename Visit>
void PlainHeads::ForEachOutput(std::span<const float> features, size_t cases, Visit visit) const {
  for (size_t i = 0, output = 0; i < cases; ++i) {
    for (size_t k = 0; k < costs_; ++k, ++output) {
      visit(output, heads_ == 1 ? 0 : k,
            features.subspan((features_per_cost_ ? output : i) * width_, width_));
    }
  }
}

std::vector<float> PlainHeads::Outputs(std::span<const float> weights,
                                       std::span<const float> features, size_t cases) const {
  std::vector<float> outputs(cases * costs_);
  ForEachOutput(features, cases, [&](size_t output, size_t head, std::span<const float> inputs) {
    outputs[output] = std::inner_product(inputs.begin(), inputs.end(), &weights[head * width_],
                                         weights[heads_ * width_ + head]);
  });
  return outputs;
}

std::vector<float> PlainHeads::Gradient(std::span<const float> features,
                                        std::span<const float> slopes) const {
  std::vector<float> gradient(heads_ * (width_ + 1));
  ForEachOutput(features, slopes.size() / costs_,
                [&](size_t output, size_t head, std::span<const float> inputs) {
                  const float slope = slopes[output];
                  for (size_t f = 0; f < width_; ++f)
                    gradient[head * width_ + f] += slope * inputs[f];
                  gradient[heads_ * width_ + head] += slope;
                });
  return gradient;
}

}  // namespace solvent
