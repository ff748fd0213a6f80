// The Tree Mover's Distance of Chuang and Jegelka, with weights on edges and kinds of nodes.
#ifndef SOLVENT_TRAINER_GRAPH_TREE_DISTANCE_H_
#define SOLVENT_TRAINER_GRAPH_TREE_DISTANCE_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

struct TreeMetric {
  // One for each level but the root's, from the leaves up.
  std::vector<double> level_weights;
  // The price of a difference between the weights of the edges that lead to two children.
  double edge_weight = 1;
};

// The weights under which the distance bounds a GIN of depth - 1 layers.
std::vector<double> PascalWeights(int depth);

// A graph with what the distance needs of it alone, worked out once for all of its pairs.
class Forest {
 public:
  // Refuses a graph whose distances would overflow.
  static absl::StatusOr<Forest> Create(AttributedGraph graph, TreeMetric metric);

  // Both have one metric and one width.
  double DistanceTo(const Forest& other) const;
  // A bound on the steps that DistanceTo takes. A step is about a nanosecond, or far less.
  double WorkTo(const Forest& other) const;

 private:
  class Comparer;
  // The nodes of one kind.
  struct Group {
    int kind;
    std::vector<AttributedGraph::Neighbour> roots;
    // The sum over its nodes of the cubes of their numbers of children of each kind.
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
