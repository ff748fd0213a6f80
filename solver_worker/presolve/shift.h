#ifndef SOLVENT_SOLVER_WORKER_PRESOLVE_SHIFT_H_
#define SOLVENT_SOLVER_WORKER_PRESOLVE_SHIFT_H_

#include <optional>
#include <vector>

#include "solver_worker/prepared_milp.h"

namespace solvent {

// A program whose variables are counted from another origin.
struct ShiftedMilp {
  v1::Milp milp;
  std::vector<double> origin;
};

// Counts each integer that lies far from zero from its nearer bound, so that 977,916 to 977,921
// becomes 0 to 5 and spends no digits on what cannot change. One that `guess` puts far from there
// is counted from its guess. The objective's constant takes up the difference under `coefficients`.
// Returns nothing if no integer moves.
std::optional<ShiftedMilp> ShiftIntegers(const PreparedMilp& program, Doubles coefficients,
                                         Doubles guess = {});

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_PRESOLVE_SHIFT_H_
