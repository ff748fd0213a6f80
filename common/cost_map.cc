#include "common/cost_map.h"

#include <algorithm>

namespace solvent {

std::vector<double> ObjectiveFor(const v1::Task& task, Doubles costs) {
  std::vector<double> objective(task.milp().objective().begin(), task.milp().objective().end());
  const v1::SparseMatrix& multipliers = task.cost_map().multipliers();
  for (int j = 0; j < objective.size(); ++j) {
    ForEachEntry(multipliers, j,
                 [&](int cost, double multiplier) { objective[j] += multiplier * costs[cost]; });
  }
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
  const v1::SparseMatrix& multipliers = task.cost_map().multipliers();
  for (int j = 0; j < per_variable.size(); ++j) {
    ForEachEntry(multipliers, j, [&](int cost, double multiplier) {
      per_cost[cost] += multiplier * per_variable[j];
    });
  }
  return per_cost;
}

}  // namespace solvent
