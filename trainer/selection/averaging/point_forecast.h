#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_POINT_FORECAST_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_POINT_FORECAST_H_

#include <memory>
#include <vector>

#include "trainer/models/forecasters/forecaster.h"
#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/averaging/last_fits.h"
#include "trainer/selection/held_out.h"
#include "trainer/selection/recipe_context.h"
#include "trainer/selection/selection.h"

namespace solvent {

// Each held-out sample's forecast, by a mixture of forecasters that had not seen it.
struct HeldOutMixture {
  // Under the weights that the early samples gave, and under those that all gave.
  std::shared_ptr<const ForecastTable> on_trial;
  std::shared_ptr<const ForecastTable> kept;
};

// The mixture of a job's forecasters that it decides by, before any correction.
struct PointForecast {
  // Each forecaster's weight, and its regret on the judged samples.
  std::vector<v1::Candidate> forecasters;
  // It has no score yet, and some of its forecasters lack their last fit.
  TrainedCandidate mixture;
  LastFits last_fits;
  v1::StoredBaselines baselines;
  // Their forecasts of all the held-out samples.
  std::vector<FittedForecaster> held_out_baselines;
  HeldOutMixture by_regret;
  HeldOutMixture by_error;
  bool out_of_time = false;
};

// Fits the forecasters, and weighs them by their decisions or, where state is carried, by their
// errors. Both have to end by `share` of the job's time. The job must outlive the result.
absl::StatusOr<PointForecast> MakePointForecast(const RecipeContext& job, const HeldOut& samples,
                                                double share);

// The most solves that weighing takes.
double WeighingSolves(const Dataset& data, const HeldOut& samples, bool averages);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_POINT_FORECAST_H_
