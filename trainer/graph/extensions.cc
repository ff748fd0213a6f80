#include "trainer/graph/extensions.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace solvent {
namespace {

constexpr int kReinforceSets = 250;

// With the nodes in falling order of x, set j is the run of `length` nodes that ends at node j, and
// its weight is p[j] = x[j] - x[j + 1]. With `carry`, p[j + length] is added to that weight, so
// that the weights of the sets that hold a node sum to its x.
Extended ExtendOverRuns(const AttributedGraph& graph, const SetRule& rule, Doubles x, int length,
                        bool carry) {
  const int nodes = graph.nodes();
  std::vector<int> order(nodes);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int node) { return x[node]; });
  std::vector<double> weights(nodes);
  for (int j = nodes - 1; j >= 0; --j) {
    weights[j] = x[order[j]] - (j + 1 < nodes ? x[order[j + 1]] : 0);
    if (carry && j + length < nodes) weights[j] += weights[j + length];
  }
  Extended extended{.gradient = std::vector<double>(nodes)};
  // The extension is linear in the differences x[j] - x[j + 1], and these are their coefficients.
  std::vector<double> totals(nodes);
  NodeSet run(graph);
  for (int j = 0; j < nodes; ++j) {
    run.Toggle(order[j]);
    if (j >= length) run.Toggle(order[j - length]);
    const double value = rule.Value(run.size(), run.inner_edges());
    extended.value += weights[j] * value;
    totals[j] = value + (carry && j >= length ? totals[j - length] : 0);
    extended.gradient[order[j]] = totals[j] - (j > 0 ? totals[j - 1] : 0);
    const int size = std::min(j + 1, length);
    if (weights[j] > 0 && size > extended.best_set.size() &&
        rule.Conflicts(run.size(), run.inner_edges()) == 0) {
      extended.best_set.assign(order.begin() + j + 1 - size, order.begin() + j + 1);
    }
  }
  std::ranges::sort(extended.best_set);
  return extended;
}

}  // namespace

Extended BoundedExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x,
                          int most_nodes) {
  return ExtendOverRuns(graph, rule, x, most_nodes, /*carry=*/true);
}

Extended SingletonExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x) {
  return ExtendOverRuns(graph, rule, x, 1, /*carry=*/false);
}

Extended Reinforce(const AttributedGraph& graph, SetRule rule, Doubles x, KeyedRandom& random) {
  rule.power = 4;
  Extended extended{.gradient = std::vector<double>(graph.nodes())};
  std::vector<std::vector<int>> sets(kReinforceSets);
  std::vector<double> advantages;
  for (std::vector<int>& set : sets) {
    NodeSet drawn(graph);
    for (int node = 0; node < graph.nodes(); ++node) {
      if (random.Uniform() >= x[node]) continue;
      drawn.Toggle(node);
      set.push_back(node);
    }
    extended.value +=
        advantages.emplace_back(rule.Value(drawn.size(), drawn.inner_edges())) / kReinforceSets;
    if (set.size() > extended.best_set.size() &&
        rule.Conflicts(drawn.size(), drawn.inner_edges()) == 0)
      extended.best_set = set;
  }
  for (double& advantage : advantages) advantage -= extended.value;
  const double spread = std::sqrt(Dot(advantages, advantages) / kReinforceSets) + 1e-6;
  double total = 0;
  for (int i = 0; i < kReinforceSets; ++i) {
    if (rule.problem == v1::SET_PROBLEM_MAX_INDEPENDENT_SET && advantages[i] > 0) continue;
    const double weight = advantages[i] / spread / kReinforceSets;
    total += weight;
    for (const int node : sets[i]) extended.gradient[node] += weight;
  }
  for (int node = 0; node < graph.nodes(); ++node) extended.gradient[node] -= total * x[node];
  return extended;
}

}  // namespace solvent
