#include "trainer/graph/task_graph.h"

#include <cmath>
#include <initializer_list>

#include "common/milp.h"

namespace solvent {
namespace {

void Append(std::initializer_list<double> values, std::vector<float>& features) {
  for (const double value : values) features.push_back(static_cast<float>(value));
}

double Flag(bool value) { return value ? 1 : 0; }
double SignedLog(double value) { return std::copysign(std::log1p(std::abs(value)), value); }
// Features that grow with a task's size are bounded, so that a larger task stays in range.
double Squash(double value) { return value / (1 + std::abs(value)); }

// `sign` is 1 for the row's upper side and -1 for its lower one.
void AddConstraintNode(const v1::Milp& milp, int row, double sign, bool invariant,
                       std::int64_t first_variable, BipartiteGraph& graph) {
  const std::int64_t node = graph.constraints();
  const double bound = sign * (sign > 0 ? milp.row_upper(row) : milp.row_lower(row));
  double degree = 0;
  double length = 0;
  ForEachEntry(milp.matrix(), row, [&](int, double value) {
    degree += Flag(value != 0);
    length += std::abs(value);
  });
  const double unit = invariant && degree > 0 ? length / degree : 1;
  ForEachEntry(milp.matrix(), row, [&](int column, double value) {
    if (value == 0) return;
    graph.edge_variables.push_back(first_variable + column);
    graph.edge_constraints.push_back(node);
    graph.edge_features.push_back(static_cast<float>(sign * value / unit));
  });
  if (!invariant) return Append({degree, bound}, graph.constraint_features);
  const bool equality = milp.row_lower(row) == milp.row_upper(row);
  Append({Squash(std::sqrt(degree)), degree > 0 ? SignedLog(bound / length) : 0,
          degree > 0 ? Squash(bound / unit) : 0, Flag(sign > 0), Flag(sign < 0 || equality)},
         graph.constraint_features);
}

void AddInvariantVariable(const v1::Task& task, int variable, double degree,
                          BipartiteGraph& graph) {
  const double lower = task.milp().variable_lower(variable);
  const double upper = task.milp().variable_upper(variable);
  const bool has_lower = lower > -kInfiniteBound;
  const bool has_upper = upper < kInfiniteBound;
  double multiplier = 0;
  ForEachEntry(task.cost_map().multipliers(), variable,
               [&](int, double value) { multiplier += value; });
  Append({Squash(std::sqrt(degree)), Flag(task.milp().integer(variable)), Flag(has_lower),
          Flag(has_upper), has_lower ? SignedLog(lower) : 0, has_upper ? SignedLog(upper) : 0,
          SignedLog(multiplier)},
         graph.variable_features);
}

}  // namespace

void TaskGraphs::Add(const v1::Task& task) {
  const v1::Milp& milp = task.milp();
  const std::int64_t first_variable = graph.variables();
  const size_t first_edge = graph.edge_variables.size();
  for (int row = 0; row < RowCount(milp); ++row) {
    const double lower = milp.row_lower(row);
    const double upper = milp.row_upper(row);
    if (upper < kInfiniteBound) AddConstraintNode(milp, row, 1, invariant, first_variable, graph);
    if (lower > -kInfiniteBound && lower != upper) {
      AddConstraintNode(milp, row, -1, invariant, first_variable, graph);
    }
  }
  std::vector<float> degrees(VariableCount(milp));
  for (const std::int64_t variable : std::span(graph.edge_variables).subspan(first_edge))
    ++degrees[variable - first_variable];
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (invariant) {
      AddInvariantVariable(task, j, degrees[j], graph);
    } else {
      graph.variable_features.push_back(degrees[j]);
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
