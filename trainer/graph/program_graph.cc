#include "trainer/graph/program_graph.h"

#include <utility>
#include <vector>

namespace solvent {
namespace {

constexpr int kRowKind = -1;

// An infinite bound is a zero flag and a zero.
void AppendBounds(double lower, double upper, std::vector<double>& features) {
  for (const double bound : {lower, upper}) {
    const bool finite = bound > -kInfiniteBound && bound < kInfiniteBound;
    features.insert(features.end(), {finite ? 1.0 : 0.0, finite ? bound : 0});
  }
}

}  // namespace

AttributedGraph ProgramGraph(const v1::Task& task, std::span<const int> pins) {
  const v1::Milp& milp = task.milp();
  const int variables = VariableCount(milp);
  std::vector<double> features;
  features.reserve(static_cast<size_t>(variables + RowCount(milp)) * kProgramFeatures);
  const double maximizes = milp.sense() == v1::SENSE_MAXIMIZE ? 1 : 0;
  for (int j = 0; j < variables; ++j) {
    double multiplier = 0;
    if (task.has_cost_map()) {
      ForEachEntry(task.cost_map().multipliers(), j,
                   [&](int, double value) { multiplier += value; });
    }
    features.insert(features.end(),
                    {1, 0, maximizes, milp.objective(j), multiplier, milp.integer(j) ? 1.0 : 0.0});
    AppendBounds(milp.variable_lower(j), milp.variable_upper(j), features);
  }
  std::vector<AttributedGraph::Edge> edges;
  for (int row = 0; row < RowCount(milp); ++row) {
    features.insert(features.end(), {0, 1, 0, 0, 0, 0});
    AppendBounds(milp.row_lower(row), milp.row_upper(row), features);
    ForEachEntry(milp.matrix(), row, [&](int column, double value) {
      if (value != 0) edges.push_back({column, variables + row, value});
    });
  }
  std::vector<int> kinds(pins.begin(), pins.end());
  kinds.resize(variables);
  kinds.resize(variables + RowCount(milp), kRowKind);
  return {kProgramFeatures, std::move(features), edges, std::move(kinds)};
}

}  // namespace solvent
