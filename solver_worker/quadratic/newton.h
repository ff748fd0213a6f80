#ifndef SOLVENT_SOLVER_WORKER_QUADRATIC_NEWTON_H_
#define SOLVENT_SOLVER_WORKER_QUADRATIC_NEWTON_H_

#include "solver_worker/quadratic/convex_program.h"
#include "solver_worker/search.h"

namespace solvent {

// Takes a rough guess to full accuracy, and returns whether it then passes IsOptimal. OSQP's own
// polish is one step of this, and fails if it has guessed a single binding constraint wrong.
//
// It is the proximal method of multipliers, with semismooth Newton steps and an exact line search
// (Hermans, Themelis and Patrinos 2022).
bool RefineByNewton(const ConvexProgram& program, PrimalDual& guess, Limits& limits);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_QUADRATIC_NEWTON_H_
