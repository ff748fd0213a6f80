#include "trainer/selection/distribution/stale_folds.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/status_macros.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/selection/averaging/time_folds.h"

namespace solvent {
namespace {

constexpr double kStaleFactor = 1.4;
// A fold is cut into this many stretches, which go to its two halves in turn. Neighbouring samples
// would give each other away, so a stretch has to be long.
constexpr size_t kStretches = 8;
constexpr size_t kShortestStretch = 7;

// The sum of a fold's absolute errors, as a share of the sum of its costs.
double RelativeError(const Dataset& data, const TimeFolds& folds, const TimeFolds::Fold& fold,
                     const Predictions& held_out) {
  double errors = 0;
  double costs = 0;
  for (size_t place = fold.first; place < fold.end; ++place) {
    const Doubles forecast = held_out[place - folds.folds.front().first];
    const Doubles truth = data.Costs(folds.samples[place]);
    for (size_t k = 0; k < truth.size(); ++k) {
      errors += std::abs(truth[k] - forecast[k]);
      costs += std::abs(truth[k]);
    }
  }
  return costs > 0 ? errors / costs : 0;
}

absl::Status Refresh(const Dataset& data, const TimeFolds& folds, const TimeFolds::Fold& fold,
                     const v1::Forecast& forecast, FitRequest request, Predictions& held_out) {
  std::array<std::vector<int>, 2> halves;
  std::array<std::vector<size_t>, 2> rows;
  for (size_t place = fold.first; place < fold.end; ++place) {
    const size_t half = (place - fold.first) * kStretches / (fold.end - fold.first) % 2;
    halves[half].push_back(folds.samples[place]);
    rows[half].push_back(place - folds.folds.front().first);
    std::fill_n(&held_out.costs[rows[half].back() * held_out.width], held_out.width, 0);
  }
  const std::vector<ForecasterSpec> specs = ForecasterSpecs(data);
  for (int i = 0; i < forecast.forecasters_size(); ++i) {
    const double weight = forecast.mean().weights(i);
    if (weight == 0) continue;
    const ForecasterSpec& spec =
        *std::ranges::find(specs, forecast.forecasters(i).name(), &ForecasterSpec::name);
    Tuning tuning;
    for (const size_t half : {1, 0}) {
      const std::span<const int> before = folds.Between(0, fold.first);
      std::vector<int> fitted(before.begin(), before.end());
      fitted.insert(fitted.end(), halves[1 - half].begin(), halves[1 - half].end());
      request.samples = fitted;
      request.held_out = half == 1 ? std::span<const int>(halves[half]) : std::span<const int>();
      SOLVENT_ASSIGN_OR_RETURN(const v1::Forecaster one,
                               FitForecaster(spec, data, request, tuning));
      const Predictions some = MakeForecaster(one)->Predict(data, WithoutTasks(halves[half]));
      for (size_t at = 0; at < some.costs.size(); ++at)
        held_out.costs[rows[half][at / some.width] * some.width + at % some.width] +=
            weight * some.costs[at];
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<size_t>> RefreshStaleFolds(const Dataset& data,
                                                      const v1::Forecast& forecast,
                                                      const FitRequest& request,
                                                      Predictions& held_out) {
  const TimeFolds folds = MakeTimeFolds(data);
  std::vector<double> errors;
  errors.reserve(folds.folds.size());
  for (const TimeFolds::Fold& fold : folds.folds)
    errors.push_back(RelativeError(data, folds, fold, held_out));
  std::vector<double> sorted = errors;
  std::ranges::sort(sorted);
  const double usual = sorted[(sorted.size() - 1) / 2];
  std::vector<size_t> rows;
  for (size_t i = 0; i < errors.size(); ++i) {
    const TimeFolds::Fold& fold = folds.folds[i];
    if (errors[i] <= kStaleFactor * usual || fold.end - fold.first < kStretches * kShortestStretch)
      continue;
    SOLVENT_RETURN_IF_ERROR(Refresh(data, folds, fold, forecast, request, held_out));
    for (size_t place = fold.first; place < fold.end; ++place)
      rows.push_back(place - folds.folds.front().first);
  }
  return rows;
}

}  // namespace solvent
