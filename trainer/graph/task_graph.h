#ifndef SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_
#define SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_

#include <cstdint>
#include <vector>

#include "solvent/v1/task.pb.h"

namespace solvent {

// An attributed graph whose edges each join a variable node to a constraint node.
struct BipartiteGraph {
  // The feature columns.
  enum VariableFeature : std::uint8_t { kVariableDegree, kVariableFeatures };
  enum ConstraintFeature : std::uint8_t { kConstraintDegree, kRightHandSide, kConstraintFeatures };
  enum EdgeFeature : std::uint8_t { kCoefficient, kEdgeFeatures };

  std::int64_t variables() const { return std::ssize(variable_features) / kVariableFeatures; }
  std::int64_t constraints() const { return std::ssize(constraint_features) / kConstraintFeatures; }

  // Row-major.
  std::vector<float> variable_features;
  std::vector<float> constraint_features;
  std::vector<float> edge_features;
  std::vector<std::int64_t> edge_variables;
  std::vector<std::int64_t> edge_constraints;
};

// Several tasks as one disjoint graph.
struct TaskGraphs {
  // Constraints are written as a . z <= b. An equality is one node, a range two and a free row
  // none.
  void Add(const v1::Task& task);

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
