// A task as a graph: a node for each variable and constraint, joined by the coefficients. Each
// row of the quadratic terms' matrix is a constraint node too.
#ifndef SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_
#define SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_

#include <cstdint>
#include <span>
#include <vector>

#include "solvent/v1/task.pb.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

// The ways of describing a task's variables and constraints. Their numbers are inputs of stored
// models, so none may change.
enum class TaskFeatures : std::uint8_t {
  // A variable has its degree, and a constraint has its degree and right-hand side. Constraints are
  // written as a . z <= b, so an equality is one node, a range two and a free row none.
  kPaper,
  // The nodes are as in kPaper. The features say more, and stay the same when a row is multiplied
  // by
  // a positive number.
  kInvariant,
  // Each row is one node, and the features hold the task's bounds, objective and sense as they are.
  // The other two descriptions can be worked out from this one.
  kComplete,
};

// How many features each part of a graph has.
struct FeatureCounts {
  int variable;
  int constraint;
  int edge;
};

// Under TaskFeatures::kComplete, variables and constraints both have this many features.
inline constexpr int kProgramFeatures = 10;

constexpr FeatureCounts CountFeatures(bool invariant) {
  return invariant ? FeatureCounts{7, 5, 1} : FeatureCounts{1, 2, 1};
}

// An attributed graph whose edges each join a variable node to a constraint node.
template <typename Real>
struct BipartiteGraphOf {
  std::int64_t variables() const { return std::ssize(variable_features) / counts.variable; }
  std::int64_t constraints() const { return std::ssize(constraint_features) / counts.constraint; }

  FeatureCounts counts;
  // Each list of features is row-major.
  std::vector<Real> variable_features;
  std::vector<Real> constraint_features;
  std::vector<Real> edge_features;
  std::vector<std::int64_t> edge_variables;
  std::vector<std::int64_t> edge_constraints;
};
using BipartiteGraph = BipartiteGraphOf<float>;

// Several tasks as one disjoint graph, which is what a cost model's GNN takes.
struct TaskGraphs {
  explicit TaskGraphs(bool invariant = false)
      : invariant(invariant), graph{CountFeatures(invariant)} {}

  void Add(const v1::Task& task);

  // Whether the features are TaskFeatures::kInvariant, and not kPaper.
  bool invariant;
  int tasks = 0;
  BipartiteGraph graph;
  // A cost's embedding is the mean over the variables that it prices. Link i adds link_weights[i]
  // of variable link_variables[i] to link_costs[i], which counts through all the tasks' costs.
  std::vector<std::int64_t> link_variables;
  std::vector<std::int64_t> link_costs;
  std::vector<float> link_weights;
};

// Returns one task's graph with TaskFeatures::kComplete, which distances and networks over whole
// graphs take. The variables' nodes come first. Variables and rows are nodes of different kinds,
// and so are variables with different `pins`, which are not negative. The task may lack a cost map.
AttributedGraph ProgramGraph(const v1::Task& task, std::span<const int> pins = {});

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_TASK_GRAPH_H_
