#include "solver_worker/duals.h"

#include <algorithm>
#include <cmath>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/engines.h"

namespace solvent {

void DualSolution::AddTo(v1::SolveResult& result) const {
  constexpr double kTolerance = 1e-6;
  result.set_work(result.work() + work);
  if (result.status() == v1::SOLVE_STATUS_OPTIMAL &&
      std::abs(result.objective() - objective) <= kTolerance * std::max(1.0, std::abs(objective)))
    result.mutable_duals()->Assign(duals.begin(), duals.end());
}

DualSolution SolveForDuals(const PreparedMilp& program, Doubles coefficients,
                           const v1::SolveOptions& options, Basis& basis,
                           const std::atomic<bool>& cancelled) {
  if (!program.integers.empty() || program.infeasible) return {};
  const v1::Milp& milp = program.milp;
  const double largest = LargestMagnitude(coefficients);
  const double scale = MinimizingSign(milp) * (largest > 0 ? largest : 1);
  std::vector<double> cost(coefficients.begin(), coefficients.end());
  for (double& one : cost) one /= scale;

  Limits limits(options, cancelled);
  IterationBudget budget = IterationBudget::AgainstCycling(program);
  ClpSimplex lp;
  lp.loadProblem(program.variables(), program.rows(), program.column_starts.data(),
                 program.entry_rows.data(), program.entry_values.data(), nullptr, nullptr,
                 cost.data(), program.row_lower.data(), program.row_upper.data());
  for (int j = 0; j < program.variables(); ++j) {
    const double lower = milp.variable_lower(j);
    const double upper = milp.variable_upper(j);
    lp.setColumnBounds(j, lower <= -kInfiniteBound ? -COIN_DBL_MAX : lower,
                       upper >= kInfiniteBound ? COIN_DBL_MAX : upper);
  }
  Supervise(program.iteration_work(), limits, budget, lp);
  if (!basis.empty()) SetBasis(basis, lp);
  lp.dual();
  // The dual method may end on artificial bounds of its own, which the primal one does not have.
  if (!budget.spent) lp.primal();
  DualSolution solution{.work = limits.work()};
  if (budget.spent || !lp.isProvenOptimal()) return solution;
  solution.objective = Dot(coefficients, PrimalPoint(lp)) + milp.objective_constant();
  for (const double price : Doubles(lp.getRowPrice(), program.rows()))
    solution.duals.push_back(scale * price);
  basis = BasisOf(lp);
  return solution;
}

}  // namespace solvent
