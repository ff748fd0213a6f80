// Extensions of set functions, after Karalias, Robinson, Loukas and Jegelka.
#ifndef SOLVENT_TRAINER_GRAPH_EXTENSIONS_H_
#define SOLVENT_TRAINER_GRAPH_EXTENSIONS_H_

#include <cstdint>
#include <vector>

#include "common/keyed_random.h"
#include "trainer/graph/set_problems.h"

namespace solvent {

// An extension at one point: the mean of the set function under a distribution over sets.
struct Extended {
  double value = 0;
  std::vector<double> gradient;
  // The largest feasible set that the distribution can give, rising.
  std::vector<int> best_set;
};

// With the nodes in falling order of x, the sets are the runs of at most `most_nodes` that end at
// each node. `x` is in [0, 1]. Unless most_nodes covers them all, it sums to at most 1.
Extended BoundedExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x,
                          int most_nodes);

inline Extended LovaszExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x) {
  return BoundedExtension(graph, rule, x, graph.nodes());
}

// Each node alone, with the weight by which its x exceeds the next.
Extended SingletonExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x);

// Draws sets in which each node lies with probability x. The gradient is over the logits of x, from
// standardized values; for independent sets, only of those that are better than the mean.
Extended Reinforce(const AttributedGraph& graph, SetRule rule, Doubles x, KeyedRandom& random);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_EXTENSIONS_H_
