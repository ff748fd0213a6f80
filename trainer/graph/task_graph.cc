#include "trainer/graph/task_graph.h"

#include "common/milp.h"

namespace solvent {
namespace {

void AddConstraintNode(const v1::Milp& milp, int row, double sign, double bound,
                       std::int64_t first_variable, BipartiteGraph& graph) {
  const std::int64_t node = graph.constraints();
  float degree = 0;
  ForEachEntry(milp.matrix(), row, [&](int column, double value) {
    if (value == 0) return;
    const std::int64_t variable = first_variable + column;
    graph.edge_variables.push_back(variable);
    graph.edge_constraints.push_back(node);
    graph.edge_features.push_back(static_cast<float>(sign * value));
    ++graph.variable_features[variable * BipartiteGraph::kVariableFeatures +
                              BipartiteGraph::kVariableDegree];
    ++degree;
  });
  graph.constraint_features.push_back(degree);
  graph.constraint_features.push_back(static_cast<float>(sign * bound));
}

}  // namespace

void TaskGraphs::Add(const v1::Task& task) {
  const v1::Milp& milp = task.milp();
  const std::int64_t first_variable = graph.variables();
  graph.variable_features.resize((first_variable + VariableCount(milp)) *
                                 BipartiteGraph::kVariableFeatures);
  for (int row = 0; row < RowCount(milp); ++row) {
    const double lower = milp.row_lower(row);
    const double upper = milp.row_upper(row);
    if (upper < kInfiniteBound) AddConstraintNode(milp, row, 1, upper, first_variable, graph);
    if (lower > -kInfiniteBound && lower != upper) {
      AddConstraintNode(milp, row, -1, lower, first_variable, graph);
    }
  }

  const v1::CostMap& map = task.cost_map();
  std::vector<float> priced(map.cost_count());
  for (const int cost : map.multipliers().columns()) ++priced[cost];
  const std::int64_t first_cost = static_cast<std::int64_t>(tasks++) * map.cost_count();
  for (int j = 0; j < VariableCount(milp); ++j) {
    ForEachEntry(map.multipliers(), j, [&](int cost, double) {
      link_variables.push_back(first_variable + j);
      link_costs.push_back(first_cost + cost);
      link_weights.push_back(1 / priced[cost]);
    });
  }
}

}  // namespace solvent
