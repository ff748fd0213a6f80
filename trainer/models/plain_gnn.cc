#include "trainer/models/plain_gnn.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace solvent {
namespace {

using plain::AddScaled;
using plain::Flat;
using plain::kWidth;
using plain::Row;
using plain::Rows;

float InnerProduct(const Row& a, const Row& b) {
  plain::Lane sums{};
  for (int k = 0; k < plain::kLanes; ++k) sums += a[k] * b[k];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

void Scale(float factor, Row& row) {
  for (plain::Lane& lane : row) lane *= factor;
}

Row MessageOf(Row node, const Row& edge) {
  AddScaled(1, edge, node);
  return plain::Gated(node, node);
}

std::vector<float> SharesOf(const v1::GnnShape& shape, std::vector<float> inverse_degrees) {
  if (shape.aggregation() == v1::AGGREGATION_SUM) std::ranges::fill(inverse_degrees, 1);
  return inverse_degrees;
}

}  // namespace

bool PlainGnn::Supports(const v1::GnnShape& shape) {
  return shape.embedding_size() == kWidth && shape.layer() <= v1::GNN_LAYER_PAPER &&
         shape.aggregation() != v1::AGGREGATION_MAX && shape.aggregation() != v1::AGGREGATION_MIN;
}

PlainGnn::PlainGnn(const v1::GnnShape& shape, const BipartiteGraph& graph,
                   const GraphSummary& summary, std::span<const float> weights)
    : variables_{graph.edge_variables, SharesOf(shape, summary.variable_inverse_degrees)},
      constraints_{graph.edge_constraints, SharesOf(shape, summary.constraint_inverse_degrees)},
      variable_kinds_(summary.variable_kinds),
      kind_encoding_({weights, 0, graph.counts.variable}, summary.kind_features),
      constraint_encoding_(kind_encoding_.second.Next(graph.counts.constraint),
                           graph.constraint_features) {
  Rows variables;
  variables.reserve(variable_kinds_.size());
  for (const std::int64_t kind : variable_kinds_) variables.push_back(kind_encoding_.output[kind]);
  Rows constraints = constraint_encoding_.output;
  plain::Linear latest = constraint_encoding_.second;
  layers_.reserve(shape.layers());
  while (true) {
    Layer& layer =
        layers_.emplace_back(std::move(variables), std::move(constraints),
                             plain::Encoding(latest.Next(graph.counts.edge), graph.edge_features));
    const Rows& edges = layer.edges.output;
    layer.constraints = PassMessages(layer.edges.second.Next(2 * kWidth), variables_, constraints_,
                                     {layer.variable_inputs, edges, layer.constraint_inputs});
    latest = layer.constraints.linear.Next(2 * kWidth);
    layer.variables = PassMessages(latest, constraints_, variables_,
                                   {layer.constraints.output, edges, layer.variable_inputs});
    if (layers_.size() == shape.layers()) return;
    variables = plain::Rectified(layer.variables.output);
    constraints = plain::Rectified(layer.constraints.output);
  }
}

void PlainGnn::Backward(Rows slopes, std::span<float> gradient) const {
  Rows constraint_slopes(constraints_.shares.size());
  for (const Layer& layer : layers_ | std::views::reverse) {
    const Rows& edges = layer.edges.output;
    Rows edge_slopes(edges.size());
    PassSlopes(layer.variables, constraints_, variables_,
               {layer.constraints.output, edges, layer.variable_inputs},
               {constraint_slopes, edge_slopes, slopes}, gradient);
    PassSlopes(layer.constraints, variables_, constraints_,
               {layer.variable_inputs, edges, layer.constraint_inputs},
               {slopes, edge_slopes, constraint_slopes}, gradient);
    layer.edges.Backward(edge_slopes, gradient);
    if (&layer == &layers_.front()) break;
    plain::MaskSlopes(layer.variable_inputs, slopes);
    plain::MaskSlopes(layer.constraint_inputs, constraint_slopes);
  }
  constraint_encoding_.Backward(constraint_slopes, gradient);
  Rows kind_slopes(kind_encoding_.output.size());
  for (size_t j = 0; j < slopes.size(); ++j)
    AddScaled(1, slopes[j], kind_slopes[variable_kinds_[j]]);
  kind_encoding_.Backward(kind_slopes, gradient);
}

PlainGnn::Merge PlainGnn::PassMessages(const plain::Linear& linear, const Side& from,
                                       const Side& to, const Route<const Rows>& inputs) {
  Merge merge{linear, Rows(inputs.to.size()), linear.Biases(inputs.to.size())};
  for (size_t edge = 0; edge < inputs.edges.size(); ++edge) {
    const std::int64_t node = to.node_of_edge[edge];
    AddScaled(to.shares[node], MessageOf(inputs.from[from.node_of_edge[edge]], inputs.edges[edge]),
              merge.received[node]);
  }
  linear.AddOutputs(Flat(inputs.to), 0, kWidth, merge.output);
  linear.AddOutputs(Flat(merge.received), kWidth, kWidth, merge.output);
  merge.inverse_lengths.reserve(merge.output.size());
  for (Row& row : merge.output)
    Scale(merge.inverse_lengths.emplace_back(1 / std::sqrt(InnerProduct(row, row))), row);
  return merge;
}

void PlainGnn::PassSlopes(const Merge& merge, const Side& from, const Side& to,
                          const Route<const Rows>& inputs, const Route<Rows>& slopes,
                          std::span<float> gradient) {
  for (size_t node = 0; node < slopes.to.size(); ++node) {
    // A unit vector cannot move along itself.
    Row& slope = slopes.to[node];
    AddScaled(-InnerProduct(slope, merge.output[node]), merge.output[node], slope);
    Scale(merge.inverse_lengths[node], slope);
  }
  merge.linear.AddMatrixGradient(Flat(inputs.to), 0, kWidth, slopes.to, gradient);
  merge.linear.AddMatrixGradient(Flat(merge.received), kWidth, kWidth, slopes.to, gradient);
  merge.linear.AddBiasGradient(slopes.to, gradient);
  const Rows received_slopes = merge.linear.InputSlopes(kWidth, slopes.to);
  slopes.to = merge.linear.InputSlopes(0, slopes.to);
  for (size_t edge = 0; edge < inputs.edges.size(); ++edge) {
    const std::int64_t sender = from.node_of_edge[edge];
    const std::int64_t node = to.node_of_edge[edge];
    const Row slope =
        plain::Gated(MessageOf(inputs.from[sender], inputs.edges[edge]), received_slopes[node]);
    AddScaled(to.shares[node], slope, slopes.edges[edge]);
    AddScaled(to.shares[node], slope, slopes.from[sender]);
  }
}

}  // namespace solvent
