// Predicting with forecasters, and with mixtures of them.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// These take a valid message, which must outlive the result. A cost that a sample lacks is
// predicted as zero.
std::unique_ptr<CostModel> MakeForecaster(const v1::Forecaster& forecaster);
std::unique_ptr<CostModel> MakeMixture(const v1::Forecast& forecast, const v1::Mixture& mixture);

// These return predictions with `given`, which has a row for each case, in the place of
// the user's forecast.
Predictions PredictGiven(const v1::Forecaster& forecaster, const Dataset& data,
                         std::span<const Case> cases, const Predictions& given);
Predictions PredictGiven(const v1::Forecast& forecast, const v1::Mixture& mixture,
                         const Dataset& data, std::span<const Case> cases,
                         const Predictions& given);

// Whether any of its forecasters corrects the user's forecast.
bool UsesForecast(const v1::Forecast& forecast);
v1::Forecast ForecastBy(v1::Forecaster only);

// These check a part of a model against the model's features and costs.
absl::Status CheckForecaster(const v1::Forecaster& forecaster, const v1::Inputs& inputs);
absl::Status CheckForecast(const v1::Forecast& forecast, const v1::Inputs& inputs);
absl::Status CheckBaselines(const v1::StoredBaselines& baselines, const v1::Inputs& inputs);
absl::Status CheckMixture(const v1::Mixture& mixture, const v1::Forecast& forecast);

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

// The same for a policy's outlook.
class OutlookTable : public Policy {
 public:
  OutlookTable(std::span<const int> samples, Outlook outlook);
  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override;

 private:
  absl::flat_hash_map<int, size_t> rows_;
  Outlook outlook_;
};

// Cases with no task, which are all that a forecaster needs.
std::vector<Case> WithoutTasks(std::span<const int> samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_H_
