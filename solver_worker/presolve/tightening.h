#ifndef SOLVENT_SOLVER_WORKER_PRESOLVE_TIGHTENING_H_
#define SOLVENT_SOLVER_WORKER_PRESOLVE_TIGHTENING_H_

#include "common/milp.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {

// Preprocesses an integer program. The result has the same variables and rows, admits no new
// integer point, and keeps an optimal one if its cost is at most `most_cost`, which may be
// infinite.
//
// Bounds are propagated through the rows and the cost. Each integer variable's entry then shrinks
// to the least that does the same work within those bounds: x <= 1e9 y with x <= 40 becomes
// x <= 40 y. Sides that can no longer bind are dropped, and a continuous variable that can
// only be whole becomes an integer.
v1::Milp Tighten(const PreparedMilp& program, Doubles cost, double most_cost);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_PRESOLVE_TIGHTENING_H_
