#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_LAST_FITS_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_LAST_FITS_H_

#include <future>
#include <thread>
#include <vector>

#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/recipe_context.h"
#include "trainer/selection/selection.h"

namespace solvent {

// Fits a forecast's pending forecasters to all the samples. That runs beside the job's next stages,
// which go by held-out forecasts alone, and stops if this is destroyed.
class LastFits {
 public:
  LastFits() = default;
  // The job must outlive this.
  LastFits(const RecipeContext& job, std::vector<FittedForecaster> forecasters,
           v1::Forecast forecast);

  // Waits for the fits, and gives the forecast to each candidate that holds one. Call it once.
  absl::Status Complete(Selection& selection, JobObserver& observer);

 private:
  std::future<absl::StatusOr<v1::Forecast>> whole_;
  std::jthread thread_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_LAST_FITS_H_
