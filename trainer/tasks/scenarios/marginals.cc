#include "trainer/tasks/scenarios/marginals.h"

#include <algorithm>

#include "common/cost_map.h"
#include "common/quadratic.h"

namespace solvent {

std::vector<double> Marginals(const Program& program, const Stages& stages, Doubles point,
                              Doubles duals, bool commitments_were_fixed) {
  using Field = Place::Field;
  const v1::Milp& milp = program.task->milp();
  const double sign = MinimizingSign(milp);
  std::vector<double> reduced_costs = GradientAt(milp, program.objective, point);
  for (int row = 0; row < RowCount(milp); ++row) {
    ForEachEntry(milp.matrix(), row,
                 [&](int j, double value) { reduced_costs[j] -= value * duals[row]; });
  }
  // Raising a lower side can only add to the loss, and raising an upper one only take from it.
  const auto marginal_of = [&](const Place& place) {
    if (place.field == Field::kObjective) return sign * point[place.variable];
    if (place.field == Field::kCoefficient) {
      const double dual = duals[place.row] + (place.twin_row >= 0 ? duals[place.twin_row] : 0);
      return -sign * dual * point[place.variable];
    }
    if (place.row < 0 && commitments_were_fixed && !stages.is_recourse[place.variable]) return 0.0;
    const double dual = sign * (place.row >= 0 ? duals[place.row] : reduced_costs[place.variable]);
    if (place.field == Field::kRowBoth) return dual;
    const bool is_lower = place.field == Field::kRowLower || place.field == Field::kVariableLower;
    return is_lower ? std::max(dual, 0.0) : std::min(dual, 0.0);
  };
  std::vector<double> marginals = PullBack(program.task->task(), point);
  for (double& marginal : marginals) marginal *= sign;
  size_t k = marginals.size() - stages.places.size();
  for (const std::optional<Place>& place : stages.places)
    marginals[k++] = place ? marginal_of(*place) : 0;
  return marginals;
}

}  // namespace solvent
