// The numbers by which a forecast is watched, for held-out samples and for new ones alike.
#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_FORECAST_ERRORS_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_FORECAST_ERRORS_H_

#include <span>
#include <vector>

#include "solvent/v1/monitoring.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// Each vector of numbers has one for each sample, and NaN where that has none. An error is the
// truth less the forecast. A cost that is absent or certain has none.
struct ForecastErrors {
  // `forecasts` has a row for each sample.
  ForecastErrors(const Dataset& data, std::span<const int> samples, const Predictions& forecasts);

  // Puts each cost's errors into a unit of its own, and fills in `biases` and `sizes`.
  void Standardize(Doubles scales);

  std::vector<std::vector<double>> by_cost;
  // These two means are in the costs' own units.
  double mean_bias = 0;
  double mean_size = 0;
  // Each sample's mean error, and the mean magnitude of its errors.
  std::vector<double> biases;
  std::vector<double> sizes;
};

std::vector<double> Magnitudes(std::vector<double> values);

// Returns each sample's mean cost.
std::vector<double> LevelsOf(const Dataset& data, std::span<const int> samples);
// Returns each sample's value of a feature or, in a long table, its mean over the sample's rows.
std::vector<double> ValuesOfFeature(const Dataset& data, std::span<const int> samples, int feature);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_FORECAST_ERRORS_H_
