#include "trainer/models/graph_summary.h"

#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace solvent {

std::vector<float> InverseCounts(std::span<const std::int64_t> groups, std::int64_t count) {
  std::vector<float> sizes(count);
  for (const std::int64_t group : groups) ++sizes[group];
  for (float& size : sizes) size = size > 0 ? 1 / size : 0;
  return sizes;
}

GraphSummary::GraphSummary(const BipartiteGraph& graph)
    : variable_kinds(graph.variables()),
      variable_inverse_degrees(InverseCounts(graph.edge_variables, graph.variables())),
      constraint_inverse_degrees(InverseCounts(graph.edge_constraints, graph.constraints())) {
  const std::int64_t width = graph.counts.variable;
  absl::flat_hash_map<std::string_view, std::int64_t> kinds;
  for (size_t j = 0; j < variable_kinds.size(); ++j) {
    const auto row = std::span(graph.variable_features).subspan(j * width, width);
    const auto [kind, is_new] = kinds.try_emplace(
        {reinterpret_cast<const char*>(row.data()), row.size_bytes()}, kinds.size());
    if (is_new) kind_features.insert(kind_features.end(), row.begin(), row.end());
    variable_kinds[j] = kind->second;
  }
}

}  // namespace solvent
