// The Tree Mover's Distance of Chuang and Jegelka, with weights on edges and kinds of nodes.
#ifndef SOLVENT_TRAINER_GRAPH_TREE_DISTANCE_H_
#define SOLVENT_TRAINER_GRAPH_TREE_DISTANCE_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

struct TreeMetric {
  // There is one weight for each level of a tree but the root's, from the leaves up.
  std::vector<double> level_weights;
  // The price of a difference between the weights of the edges that lead to two children.
  double edge_weight = 1;
};

// Returns the level weights under which the distance bounds how far apart the outputs of a graph
// isomorphism network of depth - 1 layers can be.
std::vector<double> PascalWeights(int depth);

// A graph, seen as the trees that unroll from each of its nodes. It holds the parts of the distance
// that depend on this graph alone, so that they are worked out once for many comparisons.
class Forest {
 public:
  // Refuses a graph whose distances would overflow.
  static absl::StatusOr<Forest> Create(AttributedGraph graph, TreeMetric metric);

  // Both forests must have the same metric and the same number of features.
  double DistanceTo(const Forest& other) const;
  // Returns a bound on the steps that DistanceTo takes. A step is about a nanosecond, or far less.
  double WorkTo(const Forest& other) const;

 private:
  class Comparer;
  // The nodes of one kind.
  struct Group {
    int kind;
    std::vector<AttributedGraph::Neighbour> roots;
    // The work of matching children, which is cubic: for each node and each kind, the cube of the
    // node's number of children of that kind, all summed.
    double child_work = 0;
  };

  Forest(AttributedGraph graph, TreeMetric metric);
  void GroupByKind();

  AttributedGraph graph_;
  TreeMetric metric_;
  std::vector<Group> groups_;
  // Each node's place in its group.
  std::vector<int> places_;
  // For each depth, the distance from each node's tree to the blank one.
  std::vector<std::vector<double>> sizes_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_TREE_DISTANCE_H_
