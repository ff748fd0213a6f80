#include "trainer/models/torch_back_end.h"

#include <algorithm>
#include <optional>
#include <string_view>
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

// The name under which all the GNN's parameters are one flat tensor.
constexpr std::string_view kWholeGnn = "gnn";

// Views of the flat weights, by the names that ParameterShapes gives them.
class NamedTensors {
 public:
  NamedTensors(const at::Tensor& weights, const std::vector<ParameterShape>& shapes)
      : shapes_(shapes), tensors_(SplitWeights(weights, shapes)) {}

  const at::Tensor& operator[](std::string_view name) const {
    return tensors_[std::ranges::find(shapes_, name, &ParameterShape::name) - shapes_.begin()];
  }

 private:
  const std::vector<ParameterShape>& shapes_;
  const std::vector<at::Tensor> tensors_;
};

// Returns [cases, costs], or [cases, 1] where one head sees one row of features. `places` is as in
// NetworkInputs.
at::Tensor ApplyHeads(const v1::StoredModel& model, const at::Tensor& flat_features,
                      const at::Tensor& places, std::int64_t cases,
                      const NamedTensors& parameters) {
  const at::Tensor& weight = parameters["head.weight"];
  const at::Tensor& bias = parameters["head.bias"];
  at::Tensor inputs = flat_features.view({-1, model.feature_names_size()});
  if (model.hidden_units() > 0) {
    const at::Tensor hidden =
        at::addmm(parameters["hidden.bias"], inputs, parameters["hidden.weight"]);
    inputs = at::cat({inputs, at::silu(hidden)}, 1);
  }
  if (!model.features_per_cost()) return at::addmm(bias, inputs, weight.t());
  if (places.defined() && places.numel() == inputs.size(0)) {
    return inputs.new_zeros({cases * model.cost_names_size()})
        .index_add(0, places, inputs.mv(weight[0]) + bias)
        .view({cases, -1});
  }
  return (inputs.view({cases, -1, weight.size(1)}) * weight).sum(2) + bias;
}

class TorchBackEnd : public NetworkBackEnd {
 public:
  TorchBackEnd(const v1::StoredModel& model, Device device) : model_(model), device_(device) {
    std::int64_t gnn_size = 0;
    for (const ParameterShape& shape : ParameterShapes(model)) {
      (shape.in_gnn() ? gnn_shapes_ : shapes_).push_back(shape);
      if (shape.in_gnn()) gnn_size += shape.size();
    }
    if (model.has_gnn()) shapes_.push_back({std::string(kWholeGnn), {gnn_size}});
  }

  Pass Run(const DeviceVector& weights, NetworkInputs inputs, std::span<const Case> cases,
           bool differentiable) const override {
    const auto tape = std::make_shared<Tape>();
    tape->weights = differentiable ? weights.tensor().detach().requires_grad_() : weights.tensor();
    tape->outputs = Outputs(inputs, cases, *tape);
    const at::Tensor on_host = Download(tape->outputs);
    const std::span<const float> outputs = FloatsOf(on_host);
    return {{outputs.begin(), outputs.end()},
            [this, tape](std::span<const float> gradient) { return Backward(*tape, gradient); }};
  }

 private:
  // What the backward pass needs of the forward one.
  struct Tape {
    at::Tensor weights;
    std::optional<TaskEncoder> tasks;
    at::Tensor outputs;
  };

  at::Tensor Outputs(const NetworkInputs& inputs, std::span<const Case> cases, Tape& tape) const {
    const NamedTensors parameters(tape.weights, shapes_);
    const std::int64_t costs = model_.cost_names_size();
    std::vector<HostArray> arrays;
    if (model_.has_gnn()) arrays = tape.tasks.emplace(cases, model_.gnn(), device_).Arrays();
    arrays.emplace_back(inputs.features);
    // Each array costs a little time even if it is empty, and most networks need neither of these.
    if (model_.has_average()) arrays.insert(arrays.end(), {inputs.places, inputs.starts});
    const std::vector<at::Tensor> tensors = Upload(arrays, device_);
    const auto own = std::span(tensors).last(model_.has_average() ? 3 : 1);
    const auto heads = [&] {
      return ApplyHeads(model_, own[0], own.size() > 1 ? own[1] : at::Tensor(), std::ssize(cases),
                        parameters);
    };
    if (!model_.has_gnn()) {
      const at::Tensor outputs = heads();
      return outputs.size(1) == costs ? outputs : outputs.expand({std::ssize(cases), costs});
    }
    TaskEncoder& tasks = *tape.tasks;
    const at::Tensor variables = tasks.Embed(tensors, parameters[kWholeGnn], gnn_shapes_);
    // Where most costs are absent, a shared head projects the few variables, and not all the costs.
    const bool projects_first = !inputs.places.empty();
    const at::Tensor embeddings =
        projects_first ? variables : tasks.ByCost(tensors, variables, costs);
    const auto project = [&](std::string_view name) {
      const at::Tensor& onto = parameters[name];
      return tasks.ByCase(
          tensors, projects_first ? tasks.ByCost(tensors, variables.mm(onto.t()), costs).squeeze(2)
                                  : (embeddings * onto).sum(2));
    };
    at::Tensor outputs = heads();
    if (model_.gnn().film()) {
      const at::Tensor gain = project(kGainWeight);
      outputs = outputs * (gain + 1);
      if (!inputs.starts.empty()) outputs = outputs + own[2].view({-1, costs}) * gain;
    }
    return outputs + project("head.embedding_weight");
  }

  DeviceVector Backward(const Tape& tape, std::span<const float> gradient) const {
    const at::Tensor on_device = Upload({gradient}, device_).front().view(tape.outputs.sizes());
    if (!tape.tasks || !tape.tasks->leaf().defined())
      return DeviceVector(
          torch::autograd::grad({tape.outputs}, {tape.weights}, {on_device}).front());
    // The GNN ran as plain loops, so autograd stops at its output and the GNN does the rest.
    const std::vector<at::Tensor> parts =
        torch::autograd::grad({tape.outputs}, {tape.weights, tape.tasks->leaf()}, {on_device});
    const std::span<float> all(parts[0].mutable_data_ptr<float>(), parts[0].numel());
    tape.tasks->FinishBackward(parts[1], all.last(shapes_.back().size()));
    return DeviceVector(parts[0]);
  }

  const v1::StoredModel& model_;
  const Device device_;
  // The heads' parameters, and then all the GNN's as one.
  std::vector<ParameterShape> shapes_;
  std::vector<ParameterShape> gnn_shapes_;
};

}  // namespace

std::unique_ptr<NetworkBackEnd> MakeTorchBackEnd(const v1::StoredModel& model, Device device) {
  return std::make_unique<TorchBackEnd>(model, device);
}

}  // namespace solvent
