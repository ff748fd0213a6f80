#ifndef SOLVENT_SOLVER_WORKER_QUADRATIC_CONTINUOUS_H_
#define SOLVENT_SOLVER_WORKER_QUADRATIC_CONTINUOUS_H_

#include <optional>
#include <vector>

#include "common/milp.h"
#include "solver_worker/search.h"

namespace solvent {

struct ContinuousOptimum {
  std::vector<double> point;
  // As in SolveResult.
  std::vector<double> duals;
  v1::Tier tier;
};

// Solves the relaxation of a valid quadratic program, by active sets or on OSQP. It returns only an
// optimum that the KKT conditions prove, so nothing comes of a program that is infeasible,
// unbounded or too hard for it.
std::optional<ContinuousOptimum> SolveContinuous(const v1::Milp& milp, Doubles coefficients,
                                                 Limits& limits);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_QUADRATIC_CONTINUOUS_H_
