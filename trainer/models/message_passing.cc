#include "trainer/models/message_passing.h"

#include <utility>

#include "ATen/TensorOperators.h"
#include "ATen/ops/_weight_norm_interface.h"
#include "ATen/ops/addmm.h"
#include "ATen/ops/cat.h"

namespace solvent {
namespace {

at::Tensor AtEdges(const at::Tensor& by_node, const EdgeEnds& ends) {
  return by_node.index_select(0, ends.edges.group_of_row);
}

}  // namespace

const at::Tensor& Layers::Next() { return std::exchange(rest_, rest_.subspan(1)).front(); }

at::Tensor Layers::Linear(const at::Tensor& input) {
  const at::Tensor& weight = Next();
  return at::addmm(Next(), input, weight);
}

at::Tensor Aggregate(const at::Tensor& rows, const Grouping& grouping,
                     v1::Aggregation aggregation) {
  at::Tensor result = rows.new_zeros({grouping.inverse_sizes.size(0), rows.size(1)});
  if (aggregation == v1::AGGREGATION_MAX || aggregation == v1::AGGREGATION_MIN) {
    return result.scatter_reduce(0, grouping.group_of_row.unsqueeze(1).expand_as(rows), rows,
                                 aggregation == v1::AGGREGATION_MAX ? "amax" : "amin",
                                 /*include_self=*/false);
  }
  result.index_add_(0, grouping.group_of_row, rows);
  return aggregation == v1::AGGREGATION_SUM ? result : result * grouping.inverse_sizes;
}

at::Tensor PassMessages(v1::GnnLayer layer, v1::Aggregation aggregation, const EdgeEnds& from,
                        const at::Tensor& edges, const EdgeEnds& to, Layers& layers) {
  if (layer == v1::GNN_LAYER_BOTH_ENDS) {
    // The first layer is linear in each end, so it runs on the nodes, which are fewer.
    at::Tensor hidden = AtEdges(layers.Linear(from.embeddings), from);
    hidden.add_(AtEdges(layers.Linear(to.embeddings), to)).add_(edges).relu_();
    return Aggregate(layers.Linear(hidden).relu_(), to.edges, aggregation);
  }
  const at::Tensor received =
      Aggregate(AtEdges(from.embeddings, from).add_(edges).relu_(), to.edges, aggregation);
  if (layer == v1::GNN_LAYER_GIN) return layers.Encode(to.embeddings + received);
  at::Tensor merged = layers.Linear(at::cat({to.embeddings, received}, 1));
  if (merged.numel() == 0) return merged;
  // Scales each row to unit length in one kernel, and one more backward.
  return std::get<0>(at::_weight_norm_interface(merged, merged.new_ones({merged.size(0), 1})));
}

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

}  // namespace solvent
