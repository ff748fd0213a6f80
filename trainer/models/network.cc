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

Network::Network(const v1::StoredModel& model, Device device,
                 std::shared_ptr<const CostModel> start)
    : model_(model),
      start_(std::move(start)),
      scales_(model.output_scales().begin(), model.output_scales().end()),
      stored_weights_(FlattenParameters(model), device),
      back_end_(BackEndFor(model, device)) {
  if (start_ == nullptr) return;
  for (double& scale : scales_) scale *= model.average().correction_share();
}

Predictions Network::PredictWith(const DeviceVector& weights, const Dataset& data,
                                 std::span<const Case> cases) const {
  // The cases go through in parts, so that the graph of many tasks is never held at once.
  const size_t part_size = model_.has_gnn() ? 32 : 1024;
  Predictions all{.width = static_cast<size_t>(model_.cost_names_size())};
  const Predictions starts = start_ != nullptr ? start_->Predict(data, cases) : Predictions();
  for (size_t first = 0; first < cases.size(); first += part_size) {
    const auto part = cases.subspan(first, std::min(part_size, cases.size() - first));
    const Doubles start =
        Doubles(starts.costs).subspan(first * starts.width, part.size() * starts.width);
    const Predictions some = Rescale(
        back_end_->Run(weights, InputsFor(data, part, start), part, /*differentiable=*/false)
            .outputs,
        start);
    all.costs.insert(all.costs.end(), some.costs.begin(), some.costs.end());
  }
  return all;
}

Network::Pass Network::Forward(const DeviceVector& weights, const Dataset& data,
                               std::span<const Case> cases) const {
  const Predictions start = start_ != nullptr ? start_->Predict(data, cases) : Predictions();
  NetworkBackEnd::Pass raw =
      back_end_->Run(weights, InputsFor(data, cases, start.costs), cases, /*differentiable=*/true);
  Pass pass{Rescale(raw.outputs, start.costs)};
  // The derivative of a cost in its output is its scale or, under the log link, the cost itself.
  const Doubles slopes = model_.log_link() ? pass.predictions.costs : scales_;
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

NetworkInputs Network::InputsFor(const Dataset& data, std::span<const Case> cases,
                                 Doubles start) const {
  const Doubles means = View(model_.feature_means());
  const Doubles scales = View(model_.feature_scales());
  // A network by itself keeps every row, since leaving some out would change the rounding of its
  // sums, and with that the weights of the `paper` and `linear` recipes.
  const bool skips_absent = start_ != nullptr && model_.shared_head() &&
                            model_.features_per_cost() && !data.absent.empty();
  NetworkInputs inputs;
  if (!skips_absent) inputs.features.reserve(cases.size() * data.feature_rows() * means.size());
  for (size_t i = 0; i < cases.size(); ++i) {
    for (int row = 0; row < data.feature_rows(); ++row) {
      if (skips_absent) {
        if (!data.Has(cases[i].sample, row)) continue;
        inputs.places.push_back(static_cast<std::int64_t>(i) * data.cost_count() + row);
      }
      const Doubles raw = data.FeaturesOfCost(cases[i].sample, row);
      for (int f = 0; f < raw.size(); ++f)
        inputs.features.push_back(static_cast<float>((raw[f] - means[f]) / scales[f]));
    }
  }
  if (!model_.gnn().film()) return inputs;
  const Doubles output_scales = View(model_.output_scales());
  inputs.starts.resize(start.size());
  for (size_t first = 0; first < start.size(); first += output_scales.size()) {
    for (size_t k = 0; k < output_scales.size(); ++k)
      inputs.starts[first + k] = static_cast<float>(start[first + k] / output_scales[k]);
  }
  return inputs;
}

Predictions Network::Rescale(std::span<const float> outputs, Doubles start) const {
  const Doubles scales = scales_;
  Predictions predictions{scales.size(), std::vector<double>(outputs.size())};
  for (size_t first = 0; first < predictions.costs.size(); first += scales.size()) {
    for (size_t k = 0; k < scales.size(); ++k) {
      const double output = outputs[first + k];
      predictions.costs[first + k] =
          (model_.log_link() ? std::exp(std::min(output, kLargestExponent)) : output) * scales[k];
    }
  }
  for (size_t i = 0; i < start.size(); ++i) predictions.costs[i] += start[i];
  return predictions;
}

}  // namespace solvent
