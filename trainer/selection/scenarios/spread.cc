#include "trainer/selection/scenarios/spread.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/status_macros.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {
namespace {

// A spread is at least this share of its mean, or a lucky run would promise certainty.
constexpr double kLeastSpreadShare = 0.2;

std::vector<ForecasterSpec> SpreadSpecs(const Dataset& errors) {
  constexpr size_t kFewestForSlopes = 40;
  std::vector<ForecasterSpec> specs = {
      {.name = "constant", .kind = kConstantKind, .in_level_units = errors.features_per_cost},
      {.name = "in proportion to the forecast", .kind = kConstantKind, .corrects_forecast = true}};
  if (errors.sample_count() < kFewestForSlopes) return specs;
  if (errors.features_per_cost) {
    for (const auto& [name, kind] :
         {std::pair("ridge", kRidgeKind), std::pair("boosted trees", kTreesKind)}) {
      specs.push_back({.name = absl::StrCat(name, " across series"),
                       .kind = kind,
                       .corrects_forecast = true,
                       .in_level_units = true});
    }
    return specs;
  }
  specs.push_back({.name = "ridge", .kind = kRidgeKind});
  specs.push_back(
      {.name = "ridge, from the forecast", .kind = kRidgeKind, .corrects_forecast = true});
  specs.push_back({.name = "MLP", .kind = kMlpKind});
  specs.push_back({.name = "boosted trees", .kind = kTreesKind});
  return specs;
}

// Returns the samples with their absolute errors as costs. These are scaled to the size of the
// forecast, so that the forecast as it is stands for a spread in proportion to it.
Dataset AbsoluteErrors(const Dataset& data, std::span<const int> samples,
                       const Predictions& forecast) {
  Dataset errors{.feature_names = data.feature_names,
                 .cost_names = data.cost_names,
                 .features_per_cost = data.features_per_cost};
  errors.feature_roles = data.feature_roles;
  errors.bound_columns = data.bound_columns;
  errors.forecasts = forecast.costs;
  const size_t width = forecast.width;
  std::vector<double> error_sums(width);
  std::vector<double> forecast_sums(width);
  for (size_t row = 0; row < samples.size(); ++row) {
    std::ranges::copy(data.Features(samples[row]), std::back_inserter(errors.features));
    for (size_t k = 0; k < width; ++k) {
      const bool has = data.Has(samples[row], k);
      if (!data.absent.empty()) errors.absent.push_back(!has);
      errors.costs.push_back(has ? std::abs(data.Costs(samples[row])[k] - forecast[row][k]) : 0);
      error_sums[k] += errors.costs.back();
      forecast_sums[k] += std::abs(forecast[row][k]);
    }
  }
  for (size_t at = 0; at < errors.costs.size(); ++at) {
    const size_t k = at % width;
    if (error_sums[k] > 0 && forecast_sums[k] > 0)
      errors.costs[at] *= forecast_sums[k] / error_sums[k];
  }
  return errors;
}

std::vector<double> LeastSpreads(const Dataset& errors) {
  std::vector<double> least(errors.cost_count());
  std::vector<double> counts(least.size());
  for (size_t at = 0; at < errors.costs.size(); ++at) {
    least[at % least.size()] += kLeastSpreadShare * errors.costs[at];
    counts[at % least.size()] += errors.Has(at / least.size(), at % least.size()) ? 1 : 0;
  }
  double smallest = kInfinity;
  for (size_t k = 0; k < least.size(); ++k) {
    least[k] /= std::max(counts[k], 1.0);
    if (least[k] > 0) smallest = std::min(smallest, least[k]);
  }
  std::ranges::replace(least, 0.0, std::isinf(smallest) ? 1 : smallest);
  return least;
}

// Predicts each of a few blocks of samples from the others. The last block sets the tuning.
absl::StatusOr<std::vector<double>> CrossFit(const ForecasterSpec& spec, const Dataset& errors,
                                             FitRequest request, Tuning& tuning) {
  const int count = errors.sample_count();
  const int blocks = std::min(4, count);
  std::vector<double> predicted(errors.costs.size());
  for (int block = blocks - 1; block >= 0; --block) {
    std::vector<int> inside;
    std::vector<int> outside;
    for (int sample = 0; sample < count; ++sample)
      (sample * blocks / count == block ? inside : outside).push_back(sample);
    request.samples = outside;
    request.held_out = block == blocks - 1 ? std::span<const int>(inside) : std::span<const int>();
    SOLVENT_ASSIGN_OR_RETURN(const v1::Forecaster fitted,
                             FitForecaster(spec, errors, request, tuning));
    std::ranges::copy(MakeForecaster(fitted)->Predict(errors, WithoutTasks(inside)).costs,
                      predicted.begin() + std::ptrdiff_t{inside.front()} * errors.cost_count());
  }
  return predicted;
}

// Picks forecasters one at a time, each as often as it helps, and returns the share of each. The
// measure is the negative log-likelihood of a Laplace distribution, which forgives a rare spike.
std::vector<double> MixByLikelihood(const Dataset& errors,
                                    const std::vector<std::vector<double>>& spreads, Doubles least,
                                    int entries) {
  constexpr int kPicks = 8;
  const size_t width = least.size();
  std::vector<double> weights(spreads.size());
  std::vector<double> sum(errors.costs.size());
  for (int picks = 1; picks <= kPicks; ++picks) {
    std::vector<double> losses(spreads.size());
    for (size_t at = 0; at < sum.size(); ++at) {
      const size_t k = at % width;
      if (k < width - entries || !errors.Has(at / width, k)) continue;
      for (size_t i = 0; i < spreads.size(); ++i) {
        const double spread = std::max((sum[at] + spreads[i][at]) / picks, least[k]);
        losses[i] += std::log(spread) + errors.costs[at] / spread;
      }
    }
    const size_t best = std::ranges::min_element(losses) - losses.begin();
    weights[best] += 1.0 / kPicks;
    for (size_t at = 0; at < sum.size(); ++at) sum[at] += spreads[best][at];
  }
  return weights;
}

}  // namespace

absl::StatusOr<FittedSpread> FitSpread(const Dataset& data, std::span<const int> samples,
                                       const Predictions& forecast, int entries,
                                       FitRequest request) {
  const Dataset errors = AbsoluteErrors(data, samples, forecast);
  const std::vector<ForecasterSpec> specs = SpreadSpecs(errors);
  std::vector<Tuning> tunings(specs.size());
  std::vector<std::vector<double>> spreads(specs.size());
  for (size_t i = 0; i < specs.size(); ++i) {
    SOLVENT_ASSIGN_OR_RETURN(spreads[i], CrossFit(specs[i], errors, request, tunings[i]));
  }
  FittedSpread fitted{.least = LeastSpreads(errors),
                      .held_out = {forecast.width, std::vector<double>(forecast.costs.size())}};
  const std::vector<double> weights = MixByLikelihood(errors, spreads, fitted.least, entries);

  std::vector<int> all(samples.size());
  std::iota(all.begin(), all.end(), 0);
  request.samples = all;
  request.held_out = {};
  std::vector<double>& mixed = fitted.held_out.costs;
  for (size_t i = 0; i < specs.size(); ++i) {
    if (weights[i] == 0) continue;
    SOLVENT_ASSIGN_OR_RETURN(*fitted.model.add_forecasters(),
                             FitForecaster(specs[i], errors, request, tunings[i]));
    fitted.model.mutable_mean()->add_weights(weights[i]);
    for (size_t at = 0; at < mixed.size(); ++at) mixed[at] += weights[i] * spreads[i][at];
  }
  // The forecast is always at hand, but an average that uses one has to name a stand-in.
  if (UsesForecast(fitted.model)) {
    SOLVENT_ASSIGN_OR_RETURN(*fitted.model.mutable_stand_in(),
                             FitForecaster(specs[0], errors, request, tunings[0]));
  }
  for (size_t at = 0; at < mixed.size(); ++at)
    mixed[at] = std::max(mixed[at], fitted.least[at % forecast.width]);
  return fitted;
}

}  // namespace solvent
