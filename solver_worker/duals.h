#ifndef SOLVENT_SOLVER_WORKER_DUALS_H_
#define SOLVENT_SOLVER_WORKER_DUALS_H_

#include <atomic>
#include <cstdint>
#include <vector>

#include "common/milp.h"
#include "solvent/v1/solve.pb.h"
#include "solver_worker/basis.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {

// What the simplex method finds for a linear program on its own bounds. The engines work on implied
// bounds, and one of those would take the dual of the row that implies it.
struct DualSolution {
  // Gives a result the duals, if they are those of its optimum.
  void AddTo(v1::SolveResult& result) const;

  // One for each row, or none if no optimum was found.
  std::vector<double> duals;
  double objective = 0;
  std::int64_t work = 0;
};

// Puts the optimal basis into `basis`, for the engines to confirm.
DualSolution SolveForDuals(const PreparedMilp& program, Doubles coefficients,
                           const v1::SolveOptions& options, Basis& basis,
                           const std::atomic<bool>& cancelled);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_DUALS_H_
