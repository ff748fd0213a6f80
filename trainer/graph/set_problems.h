// Maximum clique and maximum independent set.
#ifndef SOLVENT_TRAINER_GRAPH_SET_PROBLEMS_H_
#define SOLVENT_TRAINER_GRAPH_SET_PROBLEMS_H_

#include <span>
#include <vector>

#include "solvent/v1/graph_jobs.pb.h"
#include "solvent/v1/task.pb.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

// The most nodes of a graph that is solved exactly.
inline constexpr int kMostSolvedNodes = 1000;

// The objective of a set problem on one graph. It depends only on a set's size, and on the number
// of edges between the set's nodes, which are its inner edges.
struct SetRule {
  // Counts the pairs of nodes that may not both be in the set.
  double Conflicts(double size, double inner_edges) const;
  // Returns the value that training minimizes. It is zero for the empty set.
  double Value(double size, double inner_edges) const;

  v1::SetProblem problem;
  v1::SetFunction function = v1::SET_FUNCTION_PENALTY;
  int nodes = 1;
  // For cliques, the set's density of edges is raised to this power.
  int power = 2;
};

// A set of nodes that keeps count of its inner edges as it changes.
class NodeSet {
 public:
  explicit NodeSet(const AttributedGraph& graph) : graph_(graph), inside_(graph.nodes()) {}

  // Adds a node that is outside, or removes one that is inside.
  void Toggle(int node);
  double size() const { return size_; }
  double inner_edges() const { return inner_edges_; }

 private:
  const AttributedGraph& graph_;
  std::vector<char> inside_;
  int size_ = 0;
  int inner_edges_ = 0;
};

// Builds a feasible set by taking, again and again, the node that rules out the fewest others.
std::vector<int> GreedySet(const AttributedGraph& graph, v1::SetProblem problem);

// Returns an integer program whose optimum is the size of the largest feasible set.
v1::Milp LargestSetProgram(const AttributedGraph& graph, v1::SetProblem problem);

// Returns the graph with features that its edges alone determine: a node's degree, the number of
// triangles that it is in, and the share of the pairs of its neighbours that are joined.
AttributedGraph WithStructureAsFeatures(const AttributedGraph& graph);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_SET_PROBLEMS_H_
