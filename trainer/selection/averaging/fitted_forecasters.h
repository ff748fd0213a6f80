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

struct FittedForecaster {
  // Fitted to all the training and validation samples.
  v1::Forecaster whole;
  // For each of the folds' held-out samples, the forecast of a model that had not seen it.
  Predictions held_out;
};

// Tunes each forecaster on the last fold, and fits it for every fold and then to all the samples.
// Up to `threads` are fitted at once, and each is kept in the job's folder as it ends. Past the
// context's deadline, fits are cut short.
absl::StatusOr<std::vector<FittedForecaster>> FitForecasters(const Dataset& data,
                                                             const TimeFolds& folds,
                                                             std::span<const ForecasterSpec> specs,
                                                             std::uint64_t seed, int threads,
                                                             const JobContext& context);

// Fits the baselines alone, to what FitForecasters would give for them.
absl::StatusOr<v1::StoredBaselines> FitBaselines(const Dataset& data, std::uint64_t seed,
                                                 const std::stop_token& stop);

// `forecasters` begin with the baselines.
v1::StoredBaselines BaselinesAmong(std::span<const FittedForecaster> forecasters);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_FITTED_FORECASTERS_H_
