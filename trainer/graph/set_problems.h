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

// A problem on one graph, as a function of a set's size and inner edges.
struct SetRule {
  // The pairs in the set that break the rule.
  double Conflicts(double size, double inner_edges) const;
  // What training minimizes. The empty set has zero.
  double Value(double size, double inner_edges) const;

  v1::SetProblem problem;
  v1::SetFunction function = v1::SET_FUNCTION_PENALTY;
  int nodes = 1;
  // Of the density, for cliques.
  int power = 2;
};

// A set of nodes that knows its inner edges.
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

// Again and again takes the node that rules out the fewest others.
std::vector<int> GreedySet(const AttributedGraph& graph, v1::SetProblem problem);

// A program whose optimum is the size of the largest set.
v1::Milp LargestSetProgram(const AttributedGraph& graph, v1::SetProblem problem);

// The graph with features that its edges alone determine: a node's degree, its triangles, and the
// share of its neighbours' pairs that they are.
AttributedGraph WithStructureAsFeatures(const AttributedGraph& graph);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_SET_PROBLEMS_H_
