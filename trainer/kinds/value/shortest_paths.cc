#include "trainer/kinds/value/shortest_paths.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

constexpr int kPathFeatures = 3;
constexpr int kIsSource = 1;
constexpr int kIsTarget = 2;
constexpr int kMostHops = 3;

// Whether the graph is connected, and no walk from node 0 to node 1 beats those of kMostHops edges.
bool HasShortPath(int nodes, std::span<const AttributedGraph::Edge> edges) {
  std::vector<double> lengths(nodes, kInfinity);
  lengths[0] = 0;
  for (int hops = 1;; ++hops) {
    std::vector<double> next = lengths;
    for (const auto& [from, to, weight] : edges) {
      next[to] = std::min(next[to], lengths[from] + weight);
      next[from] = std::min(next[from], lengths[to] + weight);
    }
    if (hops > kMostHops && next[1] < lengths[1]) return false;
    if (next == lengths) return std::ranges::max(lengths) < kInfinity;
    lengths = std::move(next);
  }
}

}  // namespace

absl::Status CompleteRandomPaths(v1::RandomPaths& spec) {
  if (!spec.has_least_nodes()) spec.set_least_nodes(20);
  if (!spec.has_most_nodes()) spec.set_most_nodes(std::max(39, spec.least_nodes()));
  if (!spec.has_weights()) {
    spec.mutable_weights()->set_low(1);
    spec.mutable_weights()->set_high(5);
  }
  SOLVENT_RETURN_IF_ERROR(CheckRange("least_nodes", spec.least_nodes(), 2, 1000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("most_nodes", spec.most_nodes(), spec.least_nodes(), 1000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("weights.low", spec.weights().low(), 1e-9, 1e9));
  return CheckUniform("weights", spec.weights(), 1e9);
}

AttributedGraph DrawPathGraph(const v1::RandomPaths& spec, KeyedRandom random) {
  const int nodes = spec.least_nodes() + random.Index(spec.most_nodes() - spec.least_nodes() + 1);
  std::vector<AttributedGraph::Edge> edges;
  do {
    edges.clear();
    const double density = (1 + random.Index(9)) / 10.0;
    for (int from = 0; from < nodes; ++from) {
      for (int to = 0; to < from; ++to) {
        if (random.Uniform() < density) edges.push_back({from, to, Draw(spec.weights(), random)});
      }
    }
  } while (!HasShortPath(nodes, edges));
  std::vector<double> features;
  for (int node = 0; node < nodes; ++node)
    features.insert(features.end(),
                    {random.Uniform(-5, 5), node == 0 ? 1.0 : 0.0, node == 1 ? 1.0 : 0.0});
  return {kPathFeatures, std::move(features), edges};
}

absl::Status CheckPathGraph(const AttributedGraph& graph) {
  if (graph.width() != kPathFeatures)
    return BadInput(
        "each node needs three features: any number, whether it is the source, and whether it is "
        "the target");
  for (const int flag : {kIsSource, kIsTarget}) {
    std::vector<double> marks;
    for (int node = 0; node < graph.nodes(); ++node) {
      if (graph.features(node)[flag] != 0) marks.push_back(graph.features(node)[flag]);
    }
    if (marks != std::vector<double>{1})
      return BadInput("one node must have 1 as the ", flag == kIsSource ? "source" : "target",
                      ", and the others 0");
  }
  for (int node = 0; node < graph.nodes(); ++node) {
    if (std::ranges::any_of(graph.neighbours(node),
                            [](const auto& one) { return one.weight <= 0; }))
      return BadInput("each edge needs a positive length: [from, to, length]");
  }
  return graph.edges() > 0 ? absl::OkStatus() : BadInput("there is no edge");
}

v1::Milp ShortestPathProgram(const AttributedGraph& graph) {
  v1::Milp milp;
  std::vector<std::vector<Term>> balances(graph.nodes());
  for (int node = 0; node < graph.nodes(); ++node) {
    for (const auto& neighbour : graph.neighbours(node)) {
      const int arc = AddVariable(0, 1, /*integer=*/false, neighbour.weight, milp);
      balances[node].push_back({arc, 1});
      balances[neighbour.node].push_back({arc, -1});
    }
  }
  for (int node = 0; node < graph.nodes(); ++node) {
    const double supply = graph.features(node)[kIsSource] - graph.features(node)[kIsTarget];
    AddConstraint(supply, balances[node], supply, milp);
  }
  return milp;
}

}  // namespace solvent
