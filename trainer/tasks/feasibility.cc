#include "trainer/tasks/feasibility.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "Highs.h"
#include "common/milp.h"
#include "trainer/tasks/highs_program.h"

namespace solvent {

bool RelaxationIsInfeasible(const v1::Milp& milp) {
  std::vector<double> lower(milp.variable_lower().begin(), milp.variable_lower().end());
  std::vector<double> upper(milp.variable_upper().begin(), milp.variable_upper().end());
  std::vector<double> least;
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (milp.integer(j)) lower[j] = std::ceil(lower[j] - 1e-6);
    if (milp.integer(j)) upper[j] = std::floor(upper[j] + 1e-6);
    if (lower[j] > upper[j]) return true;
    least.push_back(std::clamp(0.0, lower[j], upper[j]));
  }
  // Doing nothing is feasible in every packing problem, and costs no solve to check.
  if (IsFeasible(milp, least, /*relax=*/true)) return false;
  if (milp.matrix().values().empty()) return true;

  Highs highs;
  PassConstraints(milp, highs);
  highs.changeColsBounds(0, VariableCount(milp) - 1, lower.data(), upper.data());
  highs.run();
  return FoundInfeasible(highs);
}

}  // namespace solvent
