#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_SCORES_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_SCORES_H_

#include <optional>

#include "common/milp.h"

namespace solvent {

// Returns the mean of |value - optimum| / |optimum| over the optima that are not zero, if any are.
std::optional<double> RelativeError(Doubles values, Doubles optima);

// Returns the mean of size / reference. A reference of zero counts as one.
double MeanShare(Doubles sizes, Doubles references);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_SCORES_H_
