#include "trainer/selection/averaging/refit.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "common/status_macros.h"
#include "trainer/models/policies/policy.h"
#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/averaging/forecaster_specs.h"

namespace solvent {
namespace {

std::vector<v1::Forecaster*> BaselinesIn(v1::StoredBaselines& baselines) {
  std::vector<v1::Forecaster*> all = {baselines.mutable_mean()};
  if (baselines.has_ridge()) all.push_back(baselines.mutable_ridge());
  if (baselines.has_boosted_trees()) all.push_back(baselines.mutable_boosted_trees());
  return all;
}

// Fits each forecaster once, however many parts of a model hold it.
class Refitter {
 public:
  Refitter(const Dataset& data, FitRequest request)
      : data_(data), specs_(ForecasterSpecs(data)), request_(std::move(request)) {}

  bool Knows(const v1::Forecaster* forecaster) const {
    return RecordedTuning(*forecaster) &&
           std::ranges::count(specs_, forecaster->name(), &ForecasterSpec::name) > 0;
  }

  absl::Status Fit(v1::Forecaster& forecaster) {
    const auto [fitted, is_new] = fitted_.try_emplace(forecaster.name());
    if (is_new) {
      Tuning tuning = RecordedTuning(forecaster).value_or(Tuning());
      const auto spec = std::ranges::find(specs_, forecaster.name(), &ForecasterSpec::name);
      SOLVENT_ASSIGN_OR_RETURN(fitted->second, FitForecaster(*spec, data_, request_, tuning));
      *fitted->second.mutable_tuning() = forecaster.tuning();
    }
    forecaster = fitted->second;
    return absl::OkStatus();
  }

 private:
  const Dataset& data_;
  const std::vector<ForecasterSpec> specs_;
  const FitRequest request_;
  std::map<std::string, v1::Forecaster> fitted_;
};

}  // namespace

std::vector<v1::Forecaster*> ForecastersIn(v1::Forecast& forecast) {
  std::vector<v1::Forecaster*> all(forecast.mutable_forecasters()->pointer_begin(),
                                   forecast.mutable_forecasters()->pointer_end());
  if (forecast.has_stand_in()) all.push_back(forecast.mutable_stand_in());
  if (forecast.has_for_new_series()) all.push_back(forecast.mutable_for_new_series());
  return all;
}

bool CanRefit(const v1::StoredModel& model, const Dataset& data) {
  // Scenarios and corrections go by the place of each cost.
  if (PartsOf(model).mixture == nullptr ||
      (!model.has_point() && !std::ranges::equal(model.inputs().cost_names(), data.cost_names)))
    return false;
  const Refitter refitter(data, {});
  const auto knows = [&](const v1::Forecaster* one) { return refitter.Knows(one); };
  v1::Forecast forecast = model.forecast();
  v1::StoredBaselines baselines = model.baselines();
  return std::ranges::all_of(ForecastersIn(forecast), knows) &&
         std::ranges::all_of(BaselinesIn(baselines), knows);
}

absl::Status Refit(const Dataset& data, FitRequest request, bool baselines,
                   v1::StoredModel& model) {
  request.networks = kNetworksInWhole;
  Refitter refitter(data, std::move(request));
  for (v1::Forecaster* one : ForecastersIn(*model.mutable_forecast()))
    SOLVENT_RETURN_IF_ERROR(refitter.Fit(*one));
  if (!baselines) {
    model.clear_baselines();
    model.clear_rival();
    return absl::OkStatus();
  }
  for (v1::Forecaster* one : BaselinesIn(*model.mutable_baselines())) {
    SOLVENT_RETURN_IF_ERROR(refitter.Fit(*one));
    one->clear_recent_level();
  }
  return absl::OkStatus();
}

}  // namespace solvent
