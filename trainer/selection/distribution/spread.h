#ifndef SOLVENT_TRAINER_SELECTION_DISTRIBUTION_SPREAD_H_
#define SOLVENT_TRAINER_SELECTION_DISTRIBUTION_SPREAD_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/distribution.pb.h"
#include "trainer/selection/distribution/cross_fit.h"

namespace solvent {

// How much is tried to tell a sample's spread.
enum class SpreadEffort : std::uint8_t {
  // A constant, or a share of the forecast, as a planner would take.
  kPlain,
  // Ridge too, which is still quick.
  kLinear,
  kFull,
};

// Returns some samples' features, numbered from 0, with `costs` in the place of their own.
Dataset WithOtherCosts(const Dataset& data, std::span<const int> samples,
                       std::vector<double> costs);

// Fits forecasters to the absolute errors of `forecast`, which has a row for each of `samples`, and
// mixes them by how likely they make the early errors. They go into the distribution, with its
// least spreads and its units. It returns each sample's spreads by forecasters that were not fitted
// to it, over which a cost's errors have a mean size of 1. Of the request it takes the seed and the
// means to stop.
absl::StatusOr<Predictions> FitSpread(const Dataset& data, std::span<const int> samples,
                                      size_t early, const Predictions& forecast,
                                      SpreadEffort effort, const FitRequest& request,
                                      v1::Distribution& distribution);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_DISTRIBUTION_SPREAD_H_
