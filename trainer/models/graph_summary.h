#ifndef SOLVENT_TRAINER_MODELS_GRAPH_SUMMARY_H_
#define SOLVENT_TRAINER_MODELS_GRAPH_SUMMARY_H_

#include <cstdint>
#include <span>
#include <vector>

#include "trainer/graph/task_graph.h"

namespace solvent {

// For each group, one over the number of times that it appears, or zero.
std::vector<float> InverseCounts(std::span<const std::int64_t> groups, std::int64_t count);

// What the GNN needs of a graph besides its features and edges.
struct GraphSummary {
  explicit GraphSummary(const BipartiteGraph& graph);

  // Most variables have the same features, so these have one row for each kind, and
  // `variable_kinds` gives each variable's row.
  std::vector<float> kind_features;
  std::vector<std::int64_t> variable_kinds;
  std::vector<float> variable_inverse_degrees;
  std::vector<float> constraint_inverse_degrees;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_GRAPH_SUMMARY_H_
