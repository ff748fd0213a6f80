#include "trainer/models/forecasters/forecaster.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/models/checks.h"
#include "trainer/models/forecasters/forecaster_kind.h"

namespace solvent {
namespace {

class OneForecaster : public CostModel {
 public:
  explicit OneForecaster(const v1::Forecaster& forecaster) : forecaster_(forecaster) {}

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    return PredictGiven(
        forecaster_, data, cases,
        forecaster_.corrects_forecast() ? GivenForecast().Predict(data, cases) : Predictions());
  }

 private:
  const v1::Forecaster& forecaster_;
};

class WeightedMean : public CostModel {
 public:
  WeightedMean(const v1::Forecast& forecast, const v1::Mixture& mixture)
      : forecast_(forecast), mixture_(mixture) {}

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    Predictions given;
    if (UsesForecast(forecast_)) {
      given = data.forecasts.empty() ? PredictGiven(forecast_.stand_in(), data, cases, {})
                                     : GivenForecast().Predict(data, cases);
    }
    return PredictGiven(forecast_, mixture_, data, cases, given);
  }

 private:
  const v1::Forecast& forecast_;
  const v1::Mixture& mixture_;
};

// Returns the data's costs that the forecast's `for_new_series` is there for.
std::vector<int> NewSeries(const v1::Forecast& forecast, const Dataset& data) {
  std::vector<int> costs;
  if (!forecast.has_for_new_series()) return costs;
  const std::vector<std::optional<int>> known =
      FindCosts(forecast.for_new_series().known_costs(), data.cost_names);
  for (int k = 0; k < data.cost_count(); ++k) {
    if (!known[k]) costs.push_back(k);
  }
  return costs;
}

void CopyCosts(const Predictions& from, std::span<const int> costs, Predictions& to) {
  for (size_t first = 0; first < from.costs.size(); first += from.width) {
    for (const int k : costs) to.costs[first + k] = from.costs[first + k];
  }
}

// Stand-ins and baselines are asked about samples alone, with no task and no forecast.
absl::Status CheckOwnForecast(std::string_view field, const v1::Forecaster& forecaster,
                              const v1::Inputs& inputs) {
  if (forecaster.corrects_forecast()) return BadInput(field, " cannot use the user's forecast");
  if (forecaster.network().has_gnn()) return BadInput(field, " cannot see the task");
  return Within(field, CheckForecaster(forecaster, inputs));
}

}  // namespace

std::unique_ptr<CostModel> MakeForecaster(const v1::Forecaster& forecaster) {
  return std::make_unique<OneForecaster>(forecaster);
}

std::unique_ptr<CostModel> MakeMixture(const v1::Forecast& forecast, const v1::Mixture& mixture) {
  return std::make_unique<WeightedMean>(forecast, mixture);
}

Predictions PredictGiven(const v1::Forecaster& forecaster, const Dataset& data,
                         std::span<const Case> cases, const Predictions& given) {
  return KindOf(forecaster)->predict(forecaster, data, cases, given);
}

Predictions PredictGiven(const v1::Forecast& forecast, const v1::Mixture& mixture,
                         const Dataset& data, std::span<const Case> cases,
                         const Predictions& given) {
  const size_t width = data.cost_names.size();
  Predictions mean{width, std::vector<double>(cases.size() * width)};
  const std::vector<int> new_series = NewSeries(forecast, data);
  const Predictions of_new_series =
      new_series.empty() ? Predictions() : PredictGiven(forecast.for_new_series(), data, cases, {});
  for (int i = 0; i < forecast.forecasters_size(); ++i) {
    if (mixture.weights(i) == 0) continue;
    const v1::Forecaster& forecaster = forecast.forecasters(i);
    Predictions one = PredictGiven(forecaster, data, cases, given);
    if (!forecaster.has_level_units() && !forecaster.corrects_forecast())
      CopyCosts(of_new_series, new_series, one);
    for (size_t k = 0; k < mean.costs.size(); ++k)
      mean.costs[k] += mixture.weights(i) * one.costs[k];
  }
  return mean;
}

bool UsesForecast(const v1::Forecast& forecast) {
  return std::ranges::any_of(forecast.forecasters(), &v1::Forecaster::corrects_forecast);
}

v1::Forecast ForecastBy(v1::Forecaster only) {
  v1::Forecast forecast;
  *forecast.add_forecasters() = std::move(only);
  forecast.mutable_mean()->add_weights(1);
  return forecast;
}

absl::Status CheckForecaster(const v1::Forecaster& forecaster, const v1::Inputs& inputs) {
  const ForecasterKind* kind = KindOf(forecaster);
  return kind != nullptr ? kind->check(forecaster, inputs) : BadInput("it is of no known kind");
}

absl::Status CheckForecast(const v1::Forecast& forecast, const v1::Inputs& inputs) {
  for (int i = 0; i < forecast.forecasters_size(); ++i) {
    SOLVENT_RETURN_IF_ERROR(Within(absl::StrCat("forecasters[", i, "]"),
                                   CheckForecaster(forecast.forecasters(i), inputs)));
  }
  if (UsesForecast(forecast))
    SOLVENT_RETURN_IF_ERROR(CheckOwnForecast("stand_in", forecast.stand_in(), inputs));
  if (forecast.has_for_new_series())
    SOLVENT_RETURN_IF_ERROR(CheckOwnForecast("for_new_series", forecast.for_new_series(), inputs));
  return Within("mean", CheckMixture(forecast.mean(), forecast));
}

absl::Status CheckBaselines(const v1::StoredBaselines& baselines, const v1::Inputs& inputs) {
  SOLVENT_RETURN_IF_ERROR(CheckOwnForecast("mean", baselines.mean(), inputs));
  if (baselines.has_ridge())
    SOLVENT_RETURN_IF_ERROR(CheckOwnForecast("ridge", baselines.ridge(), inputs));
  if (!baselines.has_boosted_trees()) return absl::OkStatus();
  return CheckOwnForecast("boosted_trees", baselines.boosted_trees(), inputs);
}

absl::Status CheckMixture(const v1::Mixture& mixture, const v1::Forecast& forecast) {
  const Doubles weights = View(mixture.weights());
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("weights", weights, forecast.forecasters_size(), false));
  if (std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) - 1) > 1e-6)
    return BadInput("the weights do not add up to 1");
  return std::ranges::min(weights) < 0 ? BadInput("a weight is negative") : absl::OkStatus();
}

Predictions GivenForecast::Predict(const Dataset& data, std::span<const Case> cases) const {
  Predictions predictions{data.cost_names.size()};
  for (const Case& one : cases)
    std::ranges::copy(data.Forecast(one.sample), std::back_inserter(predictions.costs));
  return predictions;
}

ForecastTable::ForecastTable(std::span<const int> samples, Predictions forecasts)
    : forecasts_(std::move(forecasts)) {
  for (size_t row = 0; row < samples.size(); ++row) rows_[samples[row]] = row;
}

Predictions ForecastTable::Predict(const Dataset& /*data*/, std::span<const Case> cases) const {
  Predictions predictions{forecasts_.width};
  predictions.costs.reserve(cases.size() * forecasts_.width);
  for (const Case& one : cases)
    std::ranges::copy(forecasts_[rows_.at(one.sample)], std::back_inserter(predictions.costs));
  return predictions;
}

OutlookTable::OutlookTable(std::span<const int> samples, Outlook outlook)
    : outlook_(std::move(outlook)) {
  for (size_t row = 0; row < samples.size(); ++row) rows_[samples[row]] = row;
}

Outlook OutlookTable::Foresee(const Dataset& /*data*/, std::span<const Case> cases) const {
  const auto of_cases = [&](const Predictions& all) {
    Predictions some{all.width};
    for (const Case& one : cases)
      std::ranges::copy(all[rows_.at(one.sample)], std::back_inserter(some.costs));
    return some;
  };
  Outlook outlook;
  std::ranges::transform(outlook_.scenarios, std::back_inserter(outlook.scenarios), of_cases);
  if (outlook_.stance) {
    const auto& [distribution, planning, all] = *outlook_.stance;
    outlook.stance = {distribution,
                      planning,
                      {of_cases(all.centres), of_cases(all.locations), of_cases(all.spreads)}};
  }
  return outlook;
}

std::vector<Case> WithoutTasks(std::span<const int> samples) {
  std::vector<Case> cases;
  cases.reserve(samples.size());
  for (const int sample : samples) cases.push_back({sample});
  return cases;
}

}  // namespace solvent
