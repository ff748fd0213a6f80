// Any multipliers of the rows give a bound on a program, however they were found (Neumaier and
// Shcherbina, 2004). So the simplex method only suggests them, and an error of its own can weaken
// the bound but never make it false.
#ifndef SOLVENT_SOLVER_WORKER_NUMERICS_SAFE_BOUND_H_
#define SOLVENT_SOLVER_WORKER_NUMERICS_SAFE_BOUND_H_

#include <vector>

#include "solver_worker/numerics/domain.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {

struct SafeBound {
  // No point of the domain that meets the rows costs less.
  double value = -kInfinity;
  // What each variable adds to that for each unit that it lies above its lower bound or, where
  // this is negative, below its upper bound.
  std::vector<double> slopes;
  // How much of the value may be owed to decimals that are stored a little off.
  double storage_error = 0;
};

// `cost` is in a Search's units, and `point` is the one that came with the multipliers.
SafeBound BoundFrom(Doubles multipliers, const PreparedMilp& program, const Domain& domain,
                    Doubles cost, Doubles point);

// Whether a ray of multipliers, or its opposite, shows that no point of the domain meets the rows.
bool ProvesInfeasible(Doubles ray, const PreparedMilp& program, const Domain& domain,
                      Doubles point);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_NUMERICS_SAFE_BOUND_H_
