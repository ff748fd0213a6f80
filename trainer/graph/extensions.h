// An extension turns a function of sets of nodes into a function of a real number x for each node,
// so that it has a gradient. These follow Karalias, Robinson, Loukas and Jegelka.
#ifndef SOLVENT_TRAINER_GRAPH_EXTENSIONS_H_
#define SOLVENT_TRAINER_GRAPH_EXTENSIONS_H_

#include <cstdint>
#include <vector>

#include "common/keyed_random.h"
#include "trainer/graph/set_problems.h"

namespace solvent {

// An extension's value at one point x. It is the mean of the set function under a distribution over
// sets, which x determines.
struct Extended {
  double value = 0;
  std::vector<double> gradient;
  // The nodes, in rising order, of the largest feasible set that the distribution can give.
  std::vector<int> best_set;
};

// Sorts the nodes by falling x, and takes as its sets the runs of at most `most_nodes` that end at
// each node. Each x is in [0, 1]. If `most_nodes` is less than the number of nodes, x must also sum
// to at most 1.
Extended BoundedExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x,
                          int most_nodes);

inline Extended LovaszExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x) {
  return BoundedExtension(graph, rule, x, graph.nodes());
}

// Takes each node alone as a set. Its weight is the amount by which its x exceeds the next largest.
Extended SingletonExtension(const AttributedGraph& graph, const SetRule& rule, Doubles x);

// Estimates the extension by REINFORCE, from random sets in which each node lies with probability
// x. The gradient is over the logits of x, and weights each set by its standardized value. For
// independent sets, only the sets that are better than the mean count.
Extended Reinforce(const AttributedGraph& graph, SetRule rule, Doubles x, KeyedRandom& random);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_EXTENSIONS_H_
