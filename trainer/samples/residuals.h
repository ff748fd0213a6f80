#ifndef SOLVENT_TRAINER_SAMPLES_RESIDUALS_H_
#define SOLVENT_TRAINER_SAMPLES_RESIDUALS_H_

#include <span>
#include <vector>

#include "trainer/samples/dataset.h"

namespace solvent {

// Returns what a rough linear fit to the features leaves of these samples' costs, sample by sample.
// A cost that a sample lacks is NaN.
std::vector<double> LinearResiduals(const Dataset& data, std::span<const int> samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_RESIDUALS_H_
