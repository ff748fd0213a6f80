#ifndef SOLVENT_SOLVER_WORKER_QUADRATIC_QUADRATIC_SOLVE_H_
#define SOLVENT_SOLVER_WORKER_QUADRATIC_QUADRATIC_SOLVE_H_

#include <atomic>

#include "solvent/v1/solve.pb.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

// CheckedSolve for a valid program with quadratic terms. Its relaxation is solved first. Integers,
// and whatever that cannot prove, go to outer approximation (Duran and Grossmann 1986) on the
// engines for linear programs.
v1::SolveResult SolveQuadratic(const v1::Milp& milp, const v1::Objective& objective,
                               const v1::SolveOptions& options, const std::atomic<bool>& cancelled);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_QUADRATIC_QUADRATIC_SOLVE_H_
