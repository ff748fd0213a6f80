#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_FITTED_FORECASTERS_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_FITTED_FORECASTERS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/selection/averaging/time_folds.h"
#include "trainer/training/job_context.h"

namespace solvent {

// An MLP owes much to its first weights, so the one that is kept is a mean of several.
inline constexpr int kNetworksInWhole = 3;

struct FittedForecaster {
  // Fitted to all the training and validation samples.
  v1::Forecaster whole;
  // For each of the folds' held-out samples, the forecast of a model that had not seen it.
  Predictions held_out;
  // Its place among the specs, of which some may have been left out.
  int place = 0;
  // Whether `whole` is only the last fold's as yet, with the tuning that it is to be fitted by.
  bool is_pending = false;
};

struct Fitting {
  std::uint64_t seed = 0;
  // One that is not complete by then is left out, with a warning. The constant ones never are.
  absl::Time deadline = absl::InfiniteFuture();
};

// Tunes each forecaster, and fits it for every fold and then to all the samples, on all the cores.
// Without a deadline that last fit is left pending, unless the forecaster is a baseline.
// Each is kept in the job's folder once it is complete.
absl::StatusOr<std::vector<FittedForecaster>> FitForecasters(const Dataset& data,
                                                             const TimeFolds& folds,
                                                             std::span<const ForecasterSpec> specs,
                                                             const Fitting& fitting,
                                                             const JobContext& context);

// Makes the last fit of those pending forecasters that the forecast holds.
absl::Status CompleteForecast(const Dataset& data, const TimeFolds& folds,
                              std::span<const ForecasterSpec> specs,
                              std::span<const FittedForecaster> forecasters, std::uint64_t seed,
                              const JobContext& context, v1::Forecast& forecast);

// Fits the baselines alone, one by one, to what FitForecasters would give for them.
absl::StatusOr<v1::StoredBaselines> FitBaselines(const Dataset& data, const Fitting& fitting,
                                                 const JobContext& context);

// `forecasters` were fitted from specs that begin with the baselines.
v1::StoredBaselines BaselinesAmong(std::span<const FittedForecaster> forecasters);

// How many fits may run side by side, given that each holds its own copy of the samples' numbers.
int FitsAtOnce(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_FITTED_FORECASTERS_H_
