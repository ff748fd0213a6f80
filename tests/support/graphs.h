#ifndef SOLVENT_TESTS_SUPPORT_GRAPHS_H_
#define SOLVENT_TESTS_SUPPORT_GRAPHS_H_

#include <vector>

#include "common/keyed_random.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

struct GraphParts {
  AttributedGraph Build() const { return {width, features, edges, kinds}; }

  int width;
  std::vector<double> features;
  std::vector<AttributedGraph::Edge> edges;
  std::vector<int> kinds;
};

// Up to `most_nodes` nodes with two features each. A `rich` one has weights and two kinds.
inline GraphParts RandomGraph(KeyedRandom& random, int most_nodes, bool rich = false) {
  GraphParts parts{2};
  const double density = random.Uniform();
  for (int node = 0, nodes = 1 + random.Index(most_nodes); node < nodes; ++node) {
    // Whole numbers give ties.
    parts.features.insert(parts.features.end(), {1.0 * random.Index(3), random.Normal()});
    parts.kinds.push_back(rich ? random.Index(2) : 0);
    for (int other = 0; other < node; ++other) {
      if (random.Uniform() < density)
        parts.edges.push_back({node, other, rich ? random.Normal() : 0});
    }
  }
  return parts;
}

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_GRAPHS_H_
