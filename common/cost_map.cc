#include "common/cost_map.h"

#include <algorithm>

namespace solvent {
namespace {

// Calls visit(variable, cost, multiplier). Most rows have one entry, so the accessors of
// ForEachEntry would cost more than the work.
template <typename Visit>
void ForEachMultiplier(const v1::Task& task, Visit visit) {
  const v1::SparseMatrix& matrix = task.cost_map().multipliers();
  const int* starts = matrix.row_starts().data();
  const int* costs = matrix.columns().data();
  const double* values = matrix.values().data();
  for (int j = 0, rows = matrix.row_starts_size() - 1; j < rows; ++j) {
    for (int entry = starts[j]; entry < starts[j + 1]; ++entry)
      visit(j, costs[entry], values[entry]);
  }
}

}  // namespace

std::vector<double> ObjectiveFor(const v1::Task& task, Doubles costs) {
  std::vector<double> objective(task.milp().objective().begin(), task.milp().objective().end());
  ForEachMultiplier(
      task, [&](int j, int cost, double multiplier) { objective[j] += multiplier * costs[cost]; });
  return objective;
}

std::vector<double> DecisionObjectiveFor(const v1::Task& task, Doubles predicted_costs) {
  if (!task.cost_map().has_floor()) return ObjectiveFor(task, predicted_costs);
  std::vector<double> raised(predicted_costs.begin(), predicted_costs.end());
  for (double& cost : raised) cost = std::max(cost, task.cost_map().floor());
  return ObjectiveFor(task, raised);
}

std::vector<double> PullBack(const v1::Task& task, Doubles per_variable) {
  std::vector<double> per_cost(task.cost_map().cost_count());
  ForEachMultiplier(task, [&](int j, int cost, double multiplier) {
    per_cost[cost] += multiplier * per_variable[j];
  });
  return per_cost;
}

}  // namespace solvent
