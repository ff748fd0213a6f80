#include "trainer/files/graphs/graph_files.h"

#include <algorithm>

#include "common/status_macros.h"

namespace solvent {

absl::Status EdgeList::Add(AttributedGraph::Edge edge) {
  if (edge.from == edge.to) return BadInput("the edge joins a node to itself; remove it");
  const auto [known, is_new] = weights_.try_emplace(std::minmax(edge.from, edge.to), edge.weight);
  if (is_new) edges_.push_back(edge);
  if (known->second == edge.weight) return absl::OkStatus();
  return BadInput("the edge was given before with weight ", known->second,
                  "; edges have no direction");
}

}  // namespace solvent
