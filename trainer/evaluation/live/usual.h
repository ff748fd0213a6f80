// Whether the mean of some new numbers is one that earlier numbers would have led one to expect.
#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_USUAL_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_USUAL_H_

#include <vector>

#include "common/milp.h"
#include "solvent/v1/monitoring.pb.h"

namespace solvent {

// These pass over NaN. `values` are in order of time.
v1::Usual UsualOf(std::vector<double> values);
// Returns NaN if there is no number.
double MeanOfNumbers(Doubles values);

bool IsValidUsual(const v1::Usual& usual);

// Returns by how many standard errors the values' mean is above `reference`. It allows for the
// noise of both means, and for neighbours that are alike. It is 0 where either has too few numbers.
double DeviateOf(const v1::Usual& usual, Doubles values, double reference);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_USUAL_H_
