#include "trainer/graph/set_problems.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace solvent {
namespace {

double Pairs(double size) { return size * (size - 1) / 2; }

// Whether two different nodes cannot both be in a set.
std::vector<std::vector<bool>> ConflictMatrix(const AttributedGraph& graph,
                                              v1::SetProblem problem) {
  const bool clique = problem == v1::SET_PROBLEM_MAX_CLIQUE;
  std::vector conflicts(graph.nodes(), std::vector(graph.nodes(), clique));
  for (int node = 0; node < graph.nodes(); ++node) {
    conflicts[node][node] = false;
    for (const auto& neighbour : graph.neighbours(node)) conflicts[node][neighbour.node] = !clique;
  }
  return conflicts;
}

}  // namespace

double SetRule::Conflicts(double size, double inner_edges) const {
  return problem == v1::SET_PROBLEM_MAX_CLIQUE ? Pairs(size) - inner_edges : inner_edges;
}

double SetRule::Value(double size, double inner_edges) const {
  if (function != v1::SET_FUNCTION_DENSITY) return Conflicts(size, inner_edges) - size;
  const double density = inner_edges / std::max(1.0, Pairs(size));
  if (problem == v1::SET_PROBLEM_MAX_CLIQUE) return -inner_edges * std::pow(density, power);
  return -size / nodes * (1 - density) * (1 - density);
}

void NodeSet::Toggle(int node) {
  const int change = inside_[node] != 0 ? -1 : 1;
  inside_[node] = change > 0 ? 1 : 0;
  size_ += change;
  for (const auto& neighbour : graph_.neighbours(node))
    inner_edges_ += change * inside_[neighbour.node];
}

std::vector<int> GreedySet(const AttributedGraph& graph, v1::SetProblem problem) {
  const auto conflicts = ConflictMatrix(graph, problem);
  std::vector<int> candidates(graph.nodes());
  std::iota(candidates.begin(), candidates.end(), 0);
  std::vector<std::int64_t> ruled_out(graph.nodes());
  for (const int node : candidates)
    ruled_out[node] = std::count(conflicts[node].begin(), conflicts[node].end(), true);
  std::vector<int> set;
  while (!candidates.empty()) {
    const int best = std::ranges::min(candidates, {}, [&](int node) { return ruled_out[node]; });
    set.push_back(best);
    const auto gone = std::ranges::stable_partition(
        candidates, [&](int node) { return node != best && !conflicts[best][node]; });
    for (const int node : gone) {
      for (const int other : candidates) ruled_out[other] -= conflicts[node][other] ? 1 : 0;
    }
    candidates.erase(gone.begin(), gone.end());
  }
  std::ranges::sort(set);
  return set;
}

v1::Milp LargestSetProgram(const AttributedGraph& graph, v1::SetProblem problem) {
  v1::Milp milp;
  milp.set_sense(v1::SENSE_MAXIMIZE);
  for (int node = 0; node < graph.nodes(); ++node) AddVariable(0, 1, /*integer=*/true, 1, milp);
  const auto conflicts = ConflictMatrix(graph, problem);
  auto uncovered = conflicts;
  // One row for many nodes that all conflict is far tighter than a row for each pair.
  for (int node = 0; node < graph.nodes(); ++node) {
    while (std::ranges::count(uncovered[node], true) > 0) {
      std::vector<Term> row = {{node, 1}};
      for (const bool wanted : {true, false}) {
        for (int other = 0; other < graph.nodes(); ++other) {
          const auto clashes = [&](const Term& term) { return conflicts[other][term.column]; };
          if (uncovered[node][other] == wanted && std::ranges::all_of(row, clashes))
            row.push_back({other, 1});
        }
      }
      for (const Term& a : row) {
        for (const Term& b : row) uncovered[a.column][b.column] = false;
      }
      std::ranges::sort(row, {}, &Term::column);
      AddConstraint(-kInfinity, row, 1, milp);
    }
  }
  return milp;
}

AttributedGraph WithStructureAsFeatures(const AttributedGraph& graph) {
  std::vector<double> features;
  for (int node = 0; node < graph.nodes(); ++node) {
    double triangles = 0;
    for (const auto& neighbour : graph.neighbours(node)) {
      // Going through the shorter list keeps a hub from taking quadratic time.
      const bool shorter = graph.degree(node) < graph.degree(neighbour.node);
      for (const auto& third : graph.neighbours(shorter ? node : neighbour.node))
        triangles += graph.Adjacent(shorter ? neighbour.node : node, third.node) ? 0.5 : 0;
    }
    const double degree = graph.degree(node);
    features.insert(features.end(), {std::log1p(degree), std::log1p(triangles),
                                     triangles / std::max(1.0, Pairs(degree))});
  }
  AttributedGraph plain = graph.WithFeatures(3, std::move(features));
  // Dividing by infinity sets the edges' weights to zero.
  plain.Rescale(std::vector<double>(3, 1), /*edge_scale=*/kInfinity);
  return plain;
}

}  // namespace solvent
