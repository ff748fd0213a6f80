#include <algorithm>
#include <cstdint>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/engines.h"

namespace solvent {
namespace {

// A linear program that needs more iterations than this is quicker by the interior point method.
// The root of an integer program has to be solved anyway.
IterationBudget BudgetFor(const PreparedMilp& program, bool warm) {
  if (!program.integers.empty()) return IterationBudget::AgainstCycling(program);
  return {.each = (warm ? 2 : 1) * std::max<std::int64_t>(2000, program.rows() / 2)};
}

}  // namespace

Verdict SolveWithSimplex(Search& search) {
  const PreparedMilp& program = search.program();
  if (FitsTableau(program)) return Verdict::kUndecided;
  if (IsWide(program)) return SolveBySifting(search);
  const bool warm = !search.basis().empty();
  IterationBudget budget = BudgetFor(program, warm);
  ClpSimplex lp;
  LoadRelaxation(search, budget, lp);
  if (program.well_scaled) lp.scaling(0);
  // Under a new objective an old basis is still feasible, which is what the primal method needs.
  if (warm) lp.primal();
  if (budget.spent) return Verdict::kUndecided;
  // A claim that there is no optimum cannot be checked, so it is left for CBC to confirm.
  if (!(warm && lp.isProvenOptimal()) && SolveRelaxation(program, search, budget, lp))
    return Verdict::kUndecided;
  return RootSettles(lp, search) ? Verdict::kProven : Verdict::kUndecided;
}

}  // namespace solvent
