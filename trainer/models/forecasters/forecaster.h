// Predicting with models that see features alone.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solvent/v1/forecaster.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// These take a valid message, which must outlive the result. A cost that a sample lacks is
// predicted as zero.
std::unique_ptr<CostModel> MakeForecaster(const v1::Forecaster& forecaster);
std::unique_ptr<CostModel> MakeAverage(const v1::Average& average);

// These return predictions with `given`, which has a row for each case, in the place of
// the user's forecast.
Predictions PredictGiven(const v1::Forecaster& forecaster, const Dataset& data,
                         std::span<const Case> cases, const Predictions& given);
Predictions PredictGiven(const v1::Average& average, const Dataset& data,
                         std::span<const Case> cases, const Predictions& given);

// Whether any of its forecasters corrects the user's forecast.
bool UsesForecast(const v1::Average& average);

// The forecast that the user's table gives.
class GivenForecast : public CostModel {
 public:
  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override;
};

// Forecasts that were made beforehand, by sample. It can be asked only about those samples.
class ForecastTable : public CostModel {
 public:
  ForecastTable() = default;
  // `forecasts` has a row for each of `samples`.
  ForecastTable(std::span<const int> samples, Predictions forecasts);

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override;
  const Predictions& all() const { return forecasts_; }

 private:
  absl::flat_hash_map<int, size_t> rows_;
  Predictions forecasts_;
};

// Cases with no task, which are all that a forecaster needs.
std::vector<Case> WithoutTasks(std::span<const int> samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_H_
