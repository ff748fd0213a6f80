#ifndef SOLVENT_SOLVER_WORKER_QUADRATIC_ACTIVE_SET_H_
#define SOLVENT_SOLVER_WORKER_QUADRATIC_ACTIVE_SET_H_

#include <optional>

#include "solver_worker/quadratic/convex_program.h"
#include "solver_worker/search.h"

namespace solvent {

// Guesses which constraints bind, solves with those as equations, and mends the whole guess from
// the answer (Hintermueller, Ito and Kunisch 2002). On a small or dense program that is curved in
// every variable, such as a portfolio, that ends before OSQP has set itself up. It may cycle or
// guess rows that contradict each other, and then returns nothing. An answer has passed IsOptimal.
std::optional<PrimalDual> SolveByActiveSets(const ConvexProgram& program, Limits& limits);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_QUADRATIC_ACTIVE_SET_H_
