#include "trainer/models/network.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "ATen/TensorOperators.h"
#include "ATen/ops/addmm.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/silu.h"
#include "torch/csrc/autograd/autograd.h"
#include "trainer/models/message_passing.h"
#include "trainer/models/task_encoder.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

// Far outside the training range, an exponential would overflow.
constexpr double kLargestExponent = 40;

// [cases, costs], or [cases, 1] where one head sees one row of features. `parameters` are in the
// order of ParameterShapes.
at::Tensor ApplyHeads(const v1::StoredModel& model, const at::Tensor& flat_features,
                      std::int64_t cases, std::span<const at::Tensor> parameters) {
  const at::Tensor& weight = parameters[0];
  const at::Tensor& bias = parameters[1];
  at::Tensor inputs = flat_features.view({-1, model.feature_names_size()});
  if (model.hidden_units() > 0)
    inputs = at::cat({inputs, at::silu(at::addmm(parameters[3], inputs, parameters[2]))}, 1);
  if (!model.features_per_cost()) return at::addmm(bias, inputs, weight.t());
  return (inputs.view({cases, -1, weight.size(1)}) * weight).sum(2) + bias;
}

}  // namespace

struct Network::Tape {
  at::Tensor weights;
  std::vector<float> features;
  std::optional<TaskEncoder> tasks;
  at::Tensor outputs;
};

Network::Network(const v1::StoredModel& model, Device device) : model_(model), device_(device) {
  if (device == Device::kCpu && PlainHeads::Supports(model)) plain_heads_.emplace(model);
  std::int64_t gnn_size = 0;
  for (const ParameterShape& shape : ParameterShapes(model)) {
    (shape.in_gnn() ? gnn_shapes_ : shapes_).push_back(shape);
    if (shape.in_gnn()) gnn_size += shape.size();
  }
  if (model.has_gnn()) shapes_.push_back({"gnn", {gnn_size}});
}

Predictions Network::Predict(const DeviceVector& weights, const Dataset& data,
                             std::span<const Case> cases) const {
  // In parts, so that the graph of many tasks is never held at once.
  const size_t part_size = model_.has_gnn() ? 32 : 1024;
  Predictions all{.width = static_cast<size_t>(model_.cost_names_size())};
  for (size_t start = 0; start < cases.size(); start += part_size) {
    const auto part = cases.subspan(start, std::min(part_size, cases.size() - start));
    const Predictions some = Run(weights.tensor(), data, part).predictions;
    all.costs.insert(all.costs.end(), some.costs.begin(), some.costs.end());
  }
  return all;
}

Network::Pass Network::Forward(const DeviceVector& weights, const Dataset& data,
                               std::span<const Case> cases) const {
  return Run(plain_heads_ ? weights.tensor() : weights.tensor().detach().requires_grad_(), data,
             cases);
}

DeviceVector Network::Backward(const Pass& pass, Doubles cost_gradient) const {
  const Doubles scales = View(model_.output_scales());
  std::vector<float> gradient(cost_gradient.size());
  for (size_t start = 0; start < gradient.size(); start += scales.size()) {
    for (size_t k = 0; k < scales.size(); ++k) {
      const double slope = model_.log_link() ? pass.predictions.costs[start + k] : scales[k];
      gradient[start + k] = static_cast<float>(cost_gradient[start + k] * slope);
    }
  }
  const Tape& tape = *pass.tape;
  if (plain_heads_) return {plain_heads_->Gradient(tape.features, gradient), device_};
  const at::Tensor on_device = Upload({gradient}, device_).front().view(tape.outputs.sizes());
  if (!tape.tasks || !tape.tasks->leaf().defined())
    return DeviceVector(torch::autograd::grad({tape.outputs}, {tape.weights}, {on_device}).front());
  const std::vector<at::Tensor> parts =
      torch::autograd::grad({tape.outputs}, {tape.weights, tape.tasks->leaf()}, {on_device});
  const std::span<float> all(parts[0].mutable_data_ptr<float>(), parts[0].numel());
  tape.tasks->FinishBackward(parts[1], all.last(shapes_.back().size()));
  return DeviceVector(parts[0]);
}

Network::Pass Network::Run(const at::Tensor& weights, const Dataset& data,
                           std::span<const Case> cases) const {
  const auto tape = std::make_shared<Tape>(weights, Standardize(data, cases));
  if (plain_heads_)
    return {Rescale(plain_heads_->Outputs(FloatsOf(weights), tape->features, cases.size())), tape};
  tape->outputs = Outputs(cases, *tape);
  return {Rescale(FloatsOf(Download(tape->outputs))), tape};
}

at::Tensor Network::Outputs(std::span<const Case> cases, Tape& tape) const {
  const std::vector<at::Tensor> parameters = SplitWeights(tape.weights, shapes_);
  const std::vector<float> features = std::move(tape.features);
  const std::int64_t costs = model_.cost_names_size();
  const auto heads = [&](const at::Tensor& on_device) {
    return ApplyHeads(model_, on_device, std::ssize(cases), parameters);
  };
  if (!model_.has_gnn()) {
    const at::Tensor outputs = heads(Upload({features}, device_).front());
    return outputs.size(1) == costs ? outputs : outputs.expand({std::ssize(cases), costs});
  }
  TaskEncoder& tasks = tape.tasks.emplace(cases, model_.gnn(), device_);
  std::vector<HostArray> arrays = tasks.Arrays();
  arrays.emplace_back(features);
  const std::vector<at::Tensor> tensors = Upload(arrays, device_);
  const auto conditioning = std::span(parameters).subspan(model_.hidden_units() > 0 ? 4 : 2);
  const bool film = model_.gnn().film();
  const at::Tensor embeddings = tasks.EmbedCosts(tensors, parameters.back(), gnn_shapes_, costs);
  const auto project = [&](const at::Tensor& weight) {
    return tasks.ByCase(tensors, (embeddings * weight).sum(2));
  };
  const at::Tensor outputs = heads(tensors.back());
  return (film ? outputs * (project(conditioning[1]) + 1) : outputs) + project(conditioning[0]);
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
