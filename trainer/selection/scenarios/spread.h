#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_SPREAD_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_SPREAD_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/fit.h"

namespace solvent {

// How large a forecast's errors are, as far as the features and the forecast itself tell. Each
// cost's spread has a unit of its own, which cancels once errors are divided by it.
struct FittedSpread {
  // Fitted to all the samples.
  v1::Forecast model;
  std::vector<double> least;
  // For each sample, the spreads by forecasters that were not fitted to it. None is below the
  // least.
  Predictions held_out;
};

// Fits forecasters to the absolute errors of `forecast`, which has a row for each of two or more
// `samples`, and mixes them by how likely they make the errors of the last `entries` costs. Of the
// request it takes the seed and the means to stop.
absl::StatusOr<FittedSpread> FitSpread(const Dataset& data, std::span<const int> samples,
                                       const Predictions& forecast, int entries,
                                       FitRequest request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_SPREAD_H_
