#include "trainer/files/graphs/attributed_graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace solvent {
namespace {

struct NonzeroMagnitude {
  void Add(double value) {
    sum += std::abs(value);
    count += value != 0 ? 1 : 0;
  }
  double mean() const { return count > 0 ? sum / count : 1; }

  double sum = 0;
  double count = 0;
};

}  // namespace

AttributedGraph::AttributedGraph(int width, std::vector<double> features,
                                 std::span<const Edge> edges, std::vector<int> kinds)
    : width_(width),
      features_(std::move(features)),
      kinds_(std::move(kinds)),
      neighbours_(2 * edges.size()) {
  kinds_.resize(features_.size() / width);
  starts_.resize(nodes() + 1);
  for (const Edge& edge : edges) {
    ++starts_[edge.from + 1];
    ++starts_[edge.to + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<int> next = starts_;
  for (const Edge& edge : edges) {
    neighbours_[next[edge.from]++] = {edge.to, edge.weight};
    neighbours_[next[edge.to]++] = {edge.from, edge.weight};
  }
  for (int node = 0; node < nodes(); ++node) {
    std::ranges::sort(std::span(neighbours_).subspan(starts_[node], degree(node)), {},
                      [&](const Neighbour& one) { return std::pair(kind(one.node), one.node); });
  }
}

bool AttributedGraph::Adjacent(int a, int b) const {
  return std::ranges::binary_search(
      neighbours(a), std::pair(kind(b), b), {},
      [&](const Neighbour& one) { return std::pair(kind(one.node), one.node); });
}

AttributedGraph AttributedGraph::WithFeatures(int width, std::vector<double> features) const {
  AttributedGraph other = *this;
  other.width_ = width;
  other.features_ = std::move(features);
  return other;
}

void AttributedGraph::Rescale(Doubles feature_scales, double edge_scale) {
  for (size_t i = 0; i < features_.size(); ++i) features_[i] /= feature_scales[i % width_];
  for (Neighbour& neighbour : neighbours_) neighbour.weight /= edge_scale;
}

GraphScales::GraphScales(std::span<const AttributedGraph> graphs) {
  std::vector<NonzeroMagnitude> columns(graphs.front().width());
  NonzeroMagnitude weights;
  for (const AttributedGraph& graph : graphs) {
    for (int node = 0; node < graph.nodes(); ++node) {
      for (int f = 0; f < columns.size(); ++f) columns[f].Add(graph.features(node)[f]);
      for (const auto& neighbour : graph.neighbours(node)) weights.Add(neighbour.weight);
    }
  }
  for (const NonzeroMagnitude& column : columns) features.push_back(column.mean());
  edges = weights.mean();
}

}  // namespace solvent
