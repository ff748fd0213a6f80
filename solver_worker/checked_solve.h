#ifndef SOLVENT_SOLVER_WORKER_CHECKED_SOLVE_H_
#define SOLVENT_SOLVER_WORKER_CHECKED_SOLVE_H_

#include <atomic>

#include "solvent/v1/solve.pb.h"
#include "solver_worker/basis.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {

// Solves one valid objective of a linear program by the engines that the options allow, cheapest
// first. Any point in the result has passed IsFeasible. Without a time limit or cancellation, the
// result depends on the arguments alone. The solve starts from `basis`, which may be empty, and
// leaves the relaxation's optimal one there if it finds one.
v1::SolveResult CheckedSolve(const PreparedMilp& program, const v1::Objective& objective,
                             const v1::SolveOptions& options, Basis& basis,
                             const std::atomic<bool>& cancelled);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_CHECKED_SOLVE_H_
