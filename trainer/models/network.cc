#include "trainer/models/network.h"

#include <algorithm>
#include <utility>

#include "ATen/TensorOperators.h"
#include "ATen/ops/addmm.h"
#include "absl/container/flat_hash_map.h"
#include "torch/csrc/autograd/autograd.h"
#include "trainer/graph/task_graph.h"
#include "trainer/models/gnn.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

// The order of ParameterShapes.
enum HeadParameter : std::uint8_t { kWeight, kBias, kEmbeddingWeight, kFirstOfGnn };

std::vector<at::Tensor> SplitWeights(const at::Tensor& weights,
                                     const std::vector<ParameterShape>& shapes) {
  std::vector<std::int64_t> sizes;
  sizes.reserve(shapes.size());
  for (const ParameterShape& shape : shapes) sizes.push_back(shape.size());
  std::vector<at::Tensor> parameters = weights.split_with_sizes(sizes);
  for (int i = 0; i < shapes.size(); ++i) {
    if (shapes[i].shape.size() > 1) parameters[i] = parameters[i].view(shapes[i].shape);
  }
  return parameters;
}

// [cases, costs], or [cases, 1] where one head sees one row of features.
at::Tensor ApplyHeads(const at::Tensor& flat_features, std::int64_t cases, bool features_per_cost,
                      const std::vector<at::Tensor>& parameters) {
  const at::Tensor& weight = parameters[kWeight];
  if (!features_per_cost)
    return at::addmm(parameters[kBias], flat_features.view({cases, -1}), weight.t());
  return (flat_features.view({cases, -1, weight.size(1)}) * weight).sum(2) + parameters[kBias];
}

std::vector<float> InverseDegrees(const std::vector<std::int64_t>& edge_ends, std::int64_t nodes) {
  std::vector<float> degrees(nodes);
  for (const std::int64_t node : edge_ends) ++degrees[node];
  for (float& degree : degrees) degree = degree > 0 ? 1 / degree : 0;
  return degrees;
}

// The cases' distinct tasks as one graph, and what the GNN needs of it.
class TaskInputs {
 public:
  explicit TaskInputs(std::span<const Case> cases) {
    absl::flat_hash_map<const SharedTask*, std::int64_t> seen;
    for (const Case& one : cases) {
      const auto [entry, is_new] = seen.try_emplace(one.task.get(), graphs_.tasks);
      if (is_new) graphs_.Add(one.task->task());
      task_of_case_.push_back(entry->second);
    }
    static_assert(BipartiteGraph::kVariableFeatures == 1);
    absl::flat_hash_map<float, std::int64_t> kinds;
    variable_kinds_.reserve(graph().variables());
    for (const float feature : graph().variable_features) {
      const auto [kind, is_new] = kinds.try_emplace(feature, kinds.size());
      if (is_new) kind_features_.push_back(feature);
      variable_kinds_.push_back(kind->second);
    }
    variable_weights_ = InverseDegrees(graph().edge_variables, graph().variables());
    constraint_weights_ = InverseDegrees(graph().edge_constraints, graph().constraints());
  }

  std::vector<HostArray> Arrays() const {
    return {kind_features_,           graph().edge_variables,
            variable_weights_,        graph().constraint_features,
            graph().edge_constraints, constraint_weights_,
            graph().edge_features,    variable_kinds_,
            graphs_.link_variables,   graphs_.link_costs,
            graphs_.link_weights,     task_of_case_};
  }

  // [cases, costs]: what the task adds to each prediction. `tensors` begins with those of Arrays.
  at::Tensor Offsets(const std::vector<at::Tensor>& tensors,
                     const std::vector<at::Tensor>& parameters, std::int64_t costs) const {
    auto next = tensors.begin();
    const auto take_rows = [&](std::int64_t width) {
      const at::Tensor& flat = *next++;
      return flat.view({flat.numel() / width, width});
    };
    const GraphTensors on_device{
        .variables = {take_rows(BipartiteGraph::kVariableFeatures), *next++, take_rows(1)},
        .constraints = {take_rows(BipartiteGraph::kConstraintFeatures), *next++, take_rows(1)},
        .edge_features = take_rows(BipartiteGraph::kEdgeFeatures),
        .variable_kinds = *next++};
    const at::Tensor& link_variables = *next++;
    const at::Tensor& link_costs = *next++;
    const at::Tensor link_weights = take_rows(1);
    const at::Tensor& task_of_case = *next++;

    at::Tensor embeddings = EmbedVariables(on_device, std::span(parameters).subspan(kFirstOfGnn));
    if (!EachVariableIsItsCost(costs)) {
      embeddings =
          embeddings.new_zeros({graphs_.tasks * costs, embeddings.size(1)})
              .index_add_(0, link_costs, embeddings.index_select(0, link_variables) * link_weights);
    }
    const at::Tensor offsets =
        (embeddings.view({graphs_.tasks, costs, -1}) * parameters[kEmbeddingWeight]).sum(2);
    return graphs_.tasks == task_of_case_.size() ? offsets : offsets.index_select(0, task_of_case);
  }

 private:
  const BipartiteGraph& graph() const { return graphs_.graph; }

  bool EachVariableIsItsCost(std::int64_t costs) const {
    return graph().variables() == graphs_.tasks * costs &&
           graphs_.link_costs.size() == graph().variables() &&
           graphs_.link_costs == graphs_.link_variables;
  }

  TaskGraphs graphs_;
  std::vector<std::int64_t> task_of_case_;
  std::vector<float> kind_features_;
  std::vector<std::int64_t> variable_kinds_;
  std::vector<float> variable_weights_;
  std::vector<float> constraint_weights_;
};

}  // namespace

struct Network::Tape {
  at::Tensor weights;
  at::Tensor outputs;
};

Network::Network(const v1::StoredModel& model, Device device)
    : model_(model), device_(device), shapes_(ParameterShapes(model)) {}

Predictions Network::Predict(const DeviceVector& weights, const Dataset& data,
                             std::span<const Case> cases) const {
  // In parts, so that the graph of many tasks is never held at once.
  const size_t part_size = model_.has_gnn() ? 32 : 1024;
  Predictions all{.width = static_cast<size_t>(model_.cost_names_size())};
  for (size_t start = 0; start < cases.size(); start += part_size) {
    const auto part = cases.subspan(start, std::min(part_size, cases.size() - start));
    const Predictions some = Rescale(Outputs(weights.tensor(), data, part));
    all.costs.insert(all.costs.end(), some.costs.begin(), some.costs.end());
  }
  return all;
}

Network::Pass Network::Forward(const DeviceVector& weights, const Dataset& data,
                               std::span<const Case> cases) const {
  auto tape = std::make_shared<Tape>();
  tape->weights = weights.tensor().detach().requires_grad_();
  tape->outputs = Outputs(tape->weights, data, cases);
  return {Rescale(tape->outputs), tape};
}

DeviceVector Network::Backward(const Pass& pass, Doubles cost_gradient) const {
  const Doubles scales = View(model_.output_scales());
  std::vector<float> gradient(cost_gradient.size());
  for (size_t start = 0; start < gradient.size(); start += scales.size()) {
    for (size_t k = 0; k < scales.size(); ++k) {
      gradient[start + k] = static_cast<float>(cost_gradient[start + k] * scales[k]);
    }
  }
  const Tape& tape = *pass.tape;
  const at::Tensor on_device = Upload({gradient}, device_).front().view(tape.outputs.sizes());
  return DeviceVector(torch::autograd::grad({tape.outputs}, {tape.weights}, {on_device}).front());
}

at::Tensor Network::Outputs(const at::Tensor& weights, const Dataset& data,
                            std::span<const Case> cases) const {
  const std::vector<at::Tensor> parameters = SplitWeights(weights, shapes_);
  const std::vector<float> features = Standardize(data, cases);
  const std::int64_t costs = model_.cost_names_size();
  const auto heads = [&](const at::Tensor& on_device) {
    return ApplyHeads(on_device, std::ssize(cases), model_.features_per_cost(), parameters);
  };
  if (!model_.has_gnn()) {
    const at::Tensor outputs = heads(Upload({features}, device_).front());
    return outputs.size(1) == costs ? outputs : outputs.expand({std::ssize(cases), costs});
  }
  const TaskInputs tasks(cases);
  std::vector<HostArray> arrays = tasks.Arrays();
  arrays.emplace_back(features);
  const std::vector<at::Tensor> tensors = Upload(arrays, device_);
  return heads(tensors.back()) + tasks.Offsets(tensors, parameters, costs);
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

Predictions Network::Rescale(const at::Tensor& outputs) const {
  const at::Tensor host = Download(outputs);
  const float* values = host.const_data_ptr<float>();
  const Doubles scales = View(model_.output_scales());
  Predictions predictions{scales.size(), std::vector<double>(host.numel())};
  for (size_t start = 0; start < predictions.costs.size(); start += scales.size()) {
    for (size_t k = 0; k < scales.size(); ++k)
      predictions.costs[start + k] = values[start + k] * scales[k];
  }
  return predictions;
}

}  // namespace solvent
