#ifndef SOLVENT_SOLVER_WORKER_ENGINES_CLP_SETUP_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_CLP_SETUP_H_

#include <cstdint>
#include <optional>

#include "ClpSimplex.hpp"
#include "solver_worker/numerics/safe_bound.h"
#include "solver_worker/search.h"

namespace solvent {

// What the LP solves on one ClpSimplex, and on the copies that CBC makes of it, may spend. The
// simplex method can cycle on a degenerate program, so every solve has a budget.
struct IterationBudget {
  // Far more than a solve that makes progress needs.
  static IterationBudget AgainstCycling(const PreparedMilp& program) {
    return {.each = 1000 + 10 * std::int64_t{program.rows() + program.variables()}};
  }

  // For the settings that are tuned to small programs. They do cycle, so they are given up early.
  static IterationBudget ForSmallProgram(const PreparedMilp& program) {
    return {.each = 200 + 4 * std::int64_t{program.rows()}};
  }

  // For one solve.
  std::int64_t each = 0;
  // The value of Limits::work at which all solves stop.
  std::int64_t most_work = INT64_MAX;
  // Set once either has stopped a solve. That solve's status means nothing.
  bool spent = false;
};

// Loads a search's relaxation and basis into a new `lp`, which is made silent and obedient to the
// search's limits and to the budget. A used one will not do: Clp keeps tolerances and pivoting
// state that break ties. The budget must outlive `lp`.
void LoadRelaxation(Search& search, IterationBudget& budget, ClpSimplex& lp);
// The same for any program over the search's variables, with no basis.
void LoadProgram(const PreparedMilp& program, Search& search, IterationBudget& budget,
                 ClpSimplex& lp);
// Does the same to an `lp` that is loaded already, and on which an iteration takes that much work.
void Supervise(std::int64_t iteration_work, Limits& limits, IterationBudget& budget,
               ClpSimplex& lp);

// Gives a loaded `lp` a basis. It may come from a program with other bounds.
void SetBasis(const Basis& basis, ClpSimplex& lp);

// The bound on a domain that the last solve's multipliers prove, however it ended. It is infinite
// if they prove that no point is feasible.
SafeBound SafeBoundOf(const ClpSimplex& lp, const PreparedMilp& program, const Domain& domain,
                      Doubles cost);

// Sets the pricing and factorization that are quickest on small programs.
void TuneForSmallPrograms(ClpSimplex& lp);

// The dual simplex method gives open variables distant bounds of its own making. Where it may have
// stopped on those, this starts again by the primal.
void SolveByDual(ClpSimplex& lp);

// Solves a loaded relaxation that may be infeasible or unbounded. Returns nothing if it has an
// optimum, and kProven only if it is infeasible.
std::optional<Verdict> SolveRelaxation(const PreparedMilp& program, const Search& search,
                                       const IterationBudget& budget, ClpSimplex& lp);

// Whether a solved relaxation has an endless direction along which its costs cancel, or nearly so.
// The dual simplex method then runs to bounds of its own making, and CBC's tree loses optima.
bool HasFlatRay(const ClpSimplex& lp, const Search& search);

// Takes the bound, the basis and any integer point from the relaxation's optimum. Returns whether
// that leaves nothing to search for.
bool RootSettles(const ClpSimplex& lp, Search& search);
bool RootSettles(Doubles point, Basis basis, Search& search);

Basis BasisOf(const ClpSimplex& lp);

inline Doubles PrimalPoint(const ClpSimplex& lp) {
  return {lp.getColSolution(), static_cast<size_t>(lp.numberColumns())};
}

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_CLP_SETUP_H_
