#include "trainer/models/gnn.h"

#include "ATen/TensorOperators.h"
#include "ATen/ops/_weight_norm_interface.h"
#include "ATen/ops/addmm.h"
#include "ATen/ops/cat.h"

namespace solvent {
namespace {

// Hands out the layers in order.
class Layers {
 public:
  explicit Layers(std::span<const at::Tensor> parameters) : rest_(parameters) {}

  bool empty() const { return rest_.empty(); }

  at::Tensor Linear(const at::Tensor& input) {
    at::Tensor output = at::addmm(rest_[1], input, rest_[0]);
    rest_ = rest_.subspan(2);
    return output;
  }

  at::Tensor Encode(const at::Tensor& input) { return Linear(Linear(input).relu_()); }

 private:
  std::span<const at::Tensor> rest_;
};

struct Side {
  const NodeTensors& nodes;
  at::Tensor embeddings;
};

void PassMessages(const Side& from, const at::Tensor& edges, Side& to, Layers& layers) {
  const at::Tensor messages =
      from.embeddings.index_select(0, from.nodes.edge_ends).add_(edges).relu_();
  const at::Tensor mean =
      to.embeddings.new_zeros(to.embeddings.sizes()).index_add_(0, to.nodes.edge_ends, messages) *
      to.nodes.inverse_degrees;
  const at::Tensor merged = layers.Linear(at::cat({to.embeddings, mean}, 1));
  if (merged.numel() == 0) return;
  // Scales each row to unit length in one kernel, and one more backward.
  to.embeddings =
      std::get<0>(at::_weight_norm_interface(merged, merged.new_ones({merged.size(0), 1})));
}

}  // namespace

at::Tensor EmbedVariables(const GraphTensors& graph, std::span<const at::Tensor> parameters) {
  Layers layers(parameters);
  Side variables{graph.variables,
                 layers.Encode(graph.variables.features).index_select(0, graph.variable_kinds)};
  Side constraints{graph.constraints, layers.Encode(graph.constraints.features)};
  while (true) {
    const at::Tensor edges = layers.Encode(graph.edge_features);
    PassMessages(variables, edges, constraints, layers);
    PassMessages(constraints, edges, variables, layers);
    if (layers.empty()) return variables.embeddings;
    variables.embeddings = variables.embeddings.relu();
    constraints.embeddings = constraints.embeddings.relu();
  }
}

}  // namespace solvent
