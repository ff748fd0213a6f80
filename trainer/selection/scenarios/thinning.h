#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_THINNING_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_THINNING_H_

#include <vector>

#include "common/milp.h"

namespace solvent {

// Returns `count` equally likely rows that stand for all the rows of `errors`, of which there are
// at least as many. Each row has `width` numbers, with NaN for one that is not known.
//
// It takes rows that are evenly spaced along the first principal component of the last `leading`
// columns, which keeps how the errors move together. It then gives each column, in those rows'
// order of rank, the means of its `count` quantile ranges, which keeps its distribution far better
// than so few draws could.
std::vector<double> ThinErrors(Doubles errors, size_t width, size_t leading, size_t count);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_THINNING_H_
