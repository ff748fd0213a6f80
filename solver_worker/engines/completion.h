// Works out the continuous variables of a point whose integers are settled.
#ifndef SOLVENT_SOLVER_WORKER_ENGINES_COMPLETION_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_COMPLETION_H_

#include "absl/functional/function_ref.h"
#include "solver_worker/numerics/domain.h"
#include "solver_worker/search.h"

namespace solvent {

struct Completion {
  // Whether the search found some point feasible.
  bool is_feasible = false;
  // A safe bound on the domain.
  double bound = -kInfinity;
};

// Offers the best point of a domain whose integers are fixed. It tries several settings of the
// simplex method in turn, until the result is enough for the caller.
Completion Complete(const Domain& domain, Search& search,
                    absl::FunctionRef<bool(const Completion&)> is_enough);

// Offers another solver's point. If it misses a row once its integers are rounded, works out the
// continuous variables again.
void OfferPolished(Doubles point, Search& search);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_COMPLETION_H_
