#ifndef SOLVENT_SOLVER_WORKER_ENGINES_ROUNDING_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_ROUNDING_H_

#include <cmath>

#include "solver_worker/search.h"

namespace solvent {

inline double Fractionality(double value) { return std::abs(value - std::rint(value)); }

bool IsIntegral(const PreparedMilp& program, Doubles point);

// Rounds a point of the relaxation in directions that the rows allow, improves it greedily, and
// offers it to the search. Does nothing where some variable can be rounded neither way.
void OfferRounded(Doubles relaxed_point, Search& search);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_ROUNDING_H_
