#include "trainer/selection/scenarios/rival.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/selection/scenarios/aiming.h"
#include "trainer/selection/scenarios/scenario_candidate.h"
#include "trainer/selection/scenarios/scenario_count.h"
#include "trainer/selection/scenarios/spending.h"

namespace solvent {
namespace {

struct Fitted {
  ErrorModel model;
  HeldOutScenarios scenarios;
};

// These are fitted in every job, so of a large table they take only the latest samples.
absl::StatusOr<Fitted> FitToLatest(const Dataset& data, std::span<const int> samples,
                                   const Predictions& forecast, SpreadEffort effort, size_t count,
                                   const FitRequest& request) {
  constexpr size_t kMostValues = 2'000'000;
  constexpr size_t kFewestSamples = 60;
  const size_t values = data.Features(0).size() + 10 * forecast.width;
  const size_t rows = std::min(samples.size(), std::max(kFewestSamples, kMostValues / values));
  const Predictions latest = forecast.Rows(samples.size() - rows, rows);
  SOLVENT_ASSIGN_OR_RETURN(
      ErrorModel model, ErrorModel::Fit(data, samples.last(rows), rows, latest, effort, request));
  const HeldOutScenarios scenarios(model.Calibrate({{1}}, latest, rows, count));
  return Fitted{std::move(model), scenarios};
}

double SquaredError(const Dataset& data, std::span<const int> samples,
                    const Predictions& forecast) {
  double sum = 0;
  for (size_t row = 0; row < samples.size(); ++row) {
    for (size_t k = 0; k < forecast.width; ++k) {
      if (data.Has(samples[row], k))
        sum += std::pow(forecast[row][k] - data.Costs(samples[row])[k], 2);
    }
  }
  return sum;
}

std::pair<v1::Rival::Centre, Predictions> LeastWrong(const Dataset& data,
                                                     const BaselineForecasts& forecasts) {
  std::vector<std::pair<v1::Rival::Centre, Predictions>> all;
  if (!data.forecasts.empty()) {
    all.emplace_back(v1::Rival::CENTRE_USERS_FORECAST,
                     GivenForecast().Predict(data, WithoutTasks(forecasts.samples)));
  }
  for (const FittedForecaster& baseline : forecasts.baselines) {
    v1::Rival::Centre centre = v1::Rival::CENTRE_UNSPECIFIED;
    if (baseline.place == kRidgeForecaster) centre = v1::Rival::CENTRE_RIDGE;
    if (baseline.place == kTreesForecaster) centre = v1::Rival::CENTRE_BOOSTED_TREES;
    all.emplace_back(centre, baseline.held_out);
  }
  return std::move(*std::ranges::min_element(
      all, {}, [&](const auto& one) { return SquaredError(data, forecasts.samples, one.second); }));
}

}  // namespace

absl::StatusOr<BaselineForecasts> HoldOutBaselines(const ProblemData& problem,
                                                   const FitRequest& request) {
  const Dataset& data = problem.data;
  const TimeFolds folds = MakeTimeFolds(data);
  const std::span<const int> samples = folds.Between(folds.tuning.first, folds.samples.size());
  BaselineForecasts forecasts{{samples.begin(), samples.end()}};
  FitRequest own = request;
  own.samples = folds.FitOf(folds.tuning);
  own.held_out = folds.HeldOutOf(folds.tuning);
  const std::vector<ForecasterSpec> specs = BaselineSpecs(data);
  for (int place = 0; place < specs.size(); ++place) {
    if (place != kRidgeForecaster && !ScenariosMatter(problem)) continue;
    Tuning tuning;
    SOLVENT_ASSIGN_OR_RETURN(const v1::Forecaster fitted,
                             FitForecaster(specs[place], data, own, tuning));
    forecasts.baselines.push_back(
        {.held_out = MakeForecaster(fitted)->Predict(data, WithoutTasks(samples)), .place = place});
  }
  return forecasts;
}

absl::StatusOr<std::optional<v1::Distribution>> FitForIntervals(const Dataset& data,
                                                                std::span<const int> samples,
                                                                const Predictions& forecast,
                                                                const FitRequest& request) {
  // With fewer, not one error would be expected outside an interval.
  constexpr size_t kFewestSamples = 10;
  if (samples.size() < kFewestSamples) return std::nullopt;
  SOLVENT_ASSIGN_OR_RETURN(
      const Fitted fitted,
      FitToLatest(data, samples, forecast, SpreadEffort::kLinear, kScenariosToExpect, request));
  return fitted.model.Complete({{1}}, fitted.scenarios.held_out());
}

absl::StatusOr<std::optional<v1::Rival>> FitRival(const ScenarioSolves& job,
                                                  const BaselineForecasts& forecasts,
                                                  std::int64_t work, const FitRequest& request) {
  const ProblemData& problem = job.problem;
  if (!ScenariosMatter(problem) || forecasts.baselines.empty()) return std::nullopt;
  const size_t count = std::min(forecasts.samples.size(), ScenariosToPlan(problem, work));
  if (count < 2) return std::nullopt;
  const auto [centre, forecast] = LeastWrong(problem.data, forecasts);
  const bool is_weighted = problem.carried.empty();
  SOLVENT_ASSIGN_OR_RETURN(
      const Fitted fitted,
      FitToLatest(problem.data, forecasts.samples, forecast, SpreadEffort::kPlain,
                  is_weighted ? kScenariosToExpect : count, request));
  v1::Rival rival;
  rival.set_centre(centre);
  SOLVENT_ASSIGN_OR_RETURN(*rival.mutable_distribution(),
                           fitted.model.Complete({{1}}, fitted.scenarios.held_out()));
  if (!is_weighted) return rival;
  SOLVENT_ASSIGN_OR_RETURN(
      const Spending spending,
      Spending::Find(job, fitted.scenarios, fitted.model.close_orders(), count));
  // A rival that misses a service level does its best, and the result shows what that is.
  SOLVENT_ASSIGN_OR_RETURN(const Guarded aimed,
                           AimAtRisk(job, spending.Plan(fitted.scenarios), spending.work()));
  *rival.mutable_planning() = *aimed.scenarios.planning();
  return rival;
}

}  // namespace solvent
