#ifndef SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_
#define SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_

#include <cstdint>
#include <vector>

#include "solvent/v1/task.pb.h"

namespace solvent {

// How many features each part of a graph has.
struct FeatureCounts {
  int variable;
  int constraint;
  int edge;
};

// The paper's features are a variable's degree; a constraint's degree and right-hand side; and an
// edge's coefficient. The invariant ones are listed where they are made.
constexpr FeatureCounts CountFeatures(bool invariant) {
  return invariant ? FeatureCounts{7, 5, 1} : FeatureCounts{1, 2, 1};
}

// An attributed graph whose edges each join a variable node to a constraint node.
struct BipartiteGraph {
  std::int64_t variables() const { return std::ssize(variable_features) / counts.variable; }
  std::int64_t constraints() const { return std::ssize(constraint_features) / counts.constraint; }

  FeatureCounts counts;
  // Row-major.
  std::vector<float> variable_features;
  std::vector<float> constraint_features;
  std::vector<float> edge_features;
  std::vector<std::int64_t> edge_variables;
  std::vector<std::int64_t> edge_constraints;
};

// Several tasks as one disjoint graph.
struct TaskGraphs {
  explicit TaskGraphs(bool invariant = false)
      : invariant(invariant), graph{CountFeatures(invariant)} {}

  // Constraints are written as a . z <= b. An equality is one node, a range two and a free row
  // none.
  void Add(const v1::Task& task);

  // Whether the features stay the same when a row is multiplied by a positive number.
  bool invariant;
  int tasks = 0;
  BipartiteGraph graph;
  // A cost's embedding is the mean over the variables that it prices. Link i adds link_weights[i]
  // of variable link_variables[i] to link_costs[i], which counts through all the tasks' costs.
  std::vector<std::int64_t> link_variables;
  std::vector<std::int64_t> link_costs;
  std::vector<float> link_weights;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_
