#ifndef SOLVENT_TRAINER_EVALUATION_QUANTILES_H_
#define SOLVENT_TRAINER_EVALUATION_QUANTILES_H_

#include "common/milp.h"

namespace solvent {

double NormalCdf(double deviate);
// `level` is above 0 and below 1.
double NormalQuantile(double level);

// Interpolates between one or more rising values, each of which stands in the middle of an equal
// share of the levels.
double QuantileOf(Doubles sorted, double level);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_QUANTILES_H_
