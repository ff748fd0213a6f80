#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_POINT_FORECAST_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_POINT_FORECAST_H_

#include <memory>
#include <span>
#include <vector>

#include "trainer/selection/averaging/mixtures.h"
#include "trainer/selection/recipe_context.h"
#include "trainer/selection/selection.h"

namespace solvent {

// The average of a job's forecasters, before any correction.
struct PointForecast {
  // A candidate for each forecaster, with its weight and no model. The last is the average, whose
  // model has a correction of zero.
  std::vector<TrainedCandidate> candidates;
  v1::StoredBaselines baselines;
  // The samples that the folds held out, oldest first. Corrections are validated on the last
  // `validated` of them, which the candidates' summaries cover too.
  std::vector<int> held_out;
  size_t validated = 0;
  // For each of those, the average of forecasters that had not seen it.
  std::shared_ptr<const ForecastTable> forecasts;
  bool out_of_time = false;
};

// How many held-out samples a predictor is scored on, where a solve takes this much counted work.
size_t AffordableSamples(size_t held_out, std::int64_t work);
// How many of the last held-out samples validate a correction.
size_t ValidatedSamples(size_t held_out, const v1::SolveStrategy& strategy);

// The most solves that weighing the forecasters takes.
double WeighingSolves(const Dataset& data, size_t held_out, const v1::SolveStrategy& strategy);

// Fits the forecasters, and weighs them by their decisions. Both have to end by `share` of the
// job's time.
absl::StatusOr<PointForecast> MakePointForecast(const RecipeContext& job, double share);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_POINT_FORECAST_H_
