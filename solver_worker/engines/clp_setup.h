#ifndef SOLVENT_SOLVER_WORKER_ENGINES_CLP_SETUP_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_CLP_SETUP_H_

#include "ClpSimplex.hpp"
#include "solver_worker/search.h"

namespace solvent {

// Loads a search's relaxation into a new `lp`, which is made silent and obedient to the search's
// limits. A used one will not do: Clp keeps tolerances and pivoting state that break ties.
void LoadRelaxation(Search& search, ClpSimplex& lp);

// Sets the pricing and factorization that are quickest on small programs.
void TuneForSmallPrograms(ClpSimplex& lp);

inline Doubles PrimalPoint(const ClpSimplex& lp) {
  return {lp.getColSolution(), static_cast<size_t>(lp.numberColumns())};
}

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_CLP_SETUP_H_
