#include "trainer/selection/distribution/spread.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "common/parallel.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/models/distribution/distribution.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/forecasters/rows/indexed_columns.h"

namespace solvent {
namespace {

// A spread is at least this share of its mean, or a lucky run would promise certainty.
constexpr double kLeastSpreadShare = 0.2;

std::vector<ForecasterSpec> SpreadSpecs(const Dataset& errors, SpreadEffort effort) {
  constexpr size_t kFewestForSlopes = 40;
  std::vector<ForecasterSpec> specs = {
      {.name = "constant", .kind = kConstantKind, .in_level_units = errors.features_per_cost},
      {.name = "in proportion to the forecast", .kind = kConstantKind, .corrects_forecast = true}};
  if (errors.sample_count() < kFewestForSlopes || effort == SpreadEffort::kPlain) return specs;
  const bool is_full = effort == SpreadEffort::kFull;
  const auto add_across_series = [&](std::string_view name, std::string_view kind) {
    specs.push_back({.name = absl::StrCat(name, " across series"),
                     .kind = kind,
                     .corrects_forecast = true,
                     .rows = ForecasterSpec::Rows::kForEachCost,
                     .in_level_units = true});
  };
  const bool has_series = errors.features_per_cost || FindIndexedColumns(errors);
  if (has_series && is_full) add_across_series("boosted trees", kTreesKind);
  if (errors.features_per_cost) {
    add_across_series("ridge", kRidgeKind);
    return specs;
  }
  specs.push_back({.name = "ridge", .kind = kRidgeKind});
  if (!is_full) return specs;
  specs.push_back(
      {.name = "ridge, from the forecast", .kind = kRidgeKind, .corrects_forecast = true});
  specs.push_back({.name = "MLP", .kind = kMlpKind});
  if (!has_series) specs.push_back({.name = "boosted trees", .kind = kTreesKind});
  return specs;
}

// Returns the samples with their absolute errors as costs. These are scaled to the size of the
// forecast, so that the forecast as it is stands for a spread in proportion to it.
Dataset AbsoluteErrors(const Dataset& data, std::span<const int> samples,
                       const Predictions& forecast) {
  Dataset errors = WithOtherCosts(data, samples, {});
  errors.forecasts = forecast.costs;
  const size_t width = forecast.width;
  std::vector<double> error_sums(width);
  std::vector<double> forecast_sums(width);
  for (size_t row = 0; row < samples.size(); ++row) {
    for (size_t k = 0; k < width; ++k) {
      const bool has = data.Has(samples[row], k);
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

// Picks forecasters one at a time, each as often as it helps, and returns the share of each. The
// measure is the negative log-likelihood of a Laplace distribution, which forgives a rare spike.
std::vector<double> MixByLikelihood(const Dataset& errors, std::span<const Predictions> spreads,
                                    Doubles least, size_t rows) {
  constexpr int kPicks = 8;
  const size_t width = least.size();
  std::vector<double> weights(spreads.size());
  std::vector<double> sum(rows * width);
  for (int picks = 1; picks <= kPicks; ++picks) {
    std::vector<double> losses(spreads.size());
    for (size_t at = 0; at < sum.size(); ++at) {
      const size_t k = at % width;
      if (!errors.Has(at / width, k)) continue;
      for (size_t i = 0; i < spreads.size(); ++i) {
        const double spread = std::max((sum[at] + spreads[i].costs[at]) / picks, least[k]);
        losses[i] += std::log(spread) + errors.costs[at] / spread;
      }
    }
    const size_t best = std::ranges::min_element(losses) - losses.begin();
    weights[best] += 1.0 / kPicks;
    for (size_t at = 0; at < sum.size(); ++at) sum[at] += spreads[best].costs[at];
  }
  return weights;
}

// `spreads` are in the forecasters' units, which differ from cost to cost.
void SetUnits(const Dataset& data, std::span<const int> samples, const Predictions& forecast,
              const Predictions& spreads, v1::Distribution& distribution) {
  for (int k = 0; k < data.cost_count(); ++k) {
    double sum = 0;
    double count = 0;
    for (size_t row = 0; row < samples.size(); ++row) {
      if (!data.Has(samples[row], k)) continue;
      sum += std::abs(data.Costs(samples[row])[k] - forecast[row][k]) /
             std::max(spreads[row][k], distribution.least_spreads(k));
      ++count;
    }
    distribution.add_spread_units(count > 0 ? sum / count : std::nan(""));
  }
  // A cost that was never missed needs no spread. One that was never there is taken to be as most.
  std::vector<double> known;
  std::ranges::copy_if(distribution.spread_units(), std::back_inserter(known),
                       [](double unit) { return unit > 0; });
  std::ranges::sort(known);
  const double usual = known.empty() ? 1 : known[known.size() / 2];
  for (double& unit : *distribution.mutable_spread_units()) {
    if (!(unit > 0)) unit = std::isnan(unit) ? usual : 1e-12 * usual;
  }
}

}  // namespace

Dataset WithOtherCosts(const Dataset& data, std::span<const int> samples,
                       std::vector<double> costs) {
  Dataset other{.feature_names = data.feature_names,
                .cost_names = data.cost_names,
                .features_per_cost = data.features_per_cost,
                .feature_roles = data.feature_roles,
                .costs = std::move(costs),
                .bound_columns = data.bound_columns};
  for (const int sample : samples) {
    std::ranges::copy(data.Features(sample), std::back_inserter(other.features));
    for (int k = 0; k < data.cost_count() && !data.absent.empty(); ++k)
      other.absent.push_back(!data.Has(sample, k));
  }
  return other;
}

absl::StatusOr<Predictions> FitSpread(const Dataset& data, std::span<const int> samples,
                                      size_t early, const Predictions& forecast,
                                      SpreadEffort effort, const FitRequest& request,
                                      v1::Distribution& distribution) {
  const Dataset errors = AbsoluteErrors(data, samples, forecast);
  const std::vector<CrossFitPart> parts = CrossFitParts(samples.size(), early);
  const std::vector<ForecasterSpec> specs = SpreadSpecs(errors, effort);
  std::vector<Tuning> tunings(specs.size());
  std::vector<Predictions> spreads(specs.size());
  SOLVENT_RETURN_IF_ERROR(ForEachInParallel(specs.size(), AvailableCpus(), [&](size_t i) {
    SOLVENT_ASSIGN_OR_RETURN(spreads[i], CrossFit(specs[i], errors, parts, request, tunings[i]));
    return absl::OkStatus();
  }));
  const std::vector<double> least = LeastSpreads(errors);
  const std::vector<double> weights = MixByLikelihood(errors, spreads, least, early);

  v1::Forecast& model = *distribution.mutable_spread();
  Predictions mixed{forecast.width, std::vector<double>(forecast.costs.size())};
  for (size_t i = 0; i < specs.size(); ++i) {
    if (weights[i] == 0) continue;
    SOLVENT_ASSIGN_OR_RETURN(*model.add_forecasters(),
                             FitToAll(specs[i], errors, request, tunings[i]));
    model.mutable_mean()->add_weights(weights[i]);
    for (size_t at = 0; at < mixed.costs.size(); ++at)
      mixed.costs[at] += weights[i] * spreads[i].costs[at];
  }
  // The forecast is always at hand, but an average that uses one has to name a stand-in.
  if (UsesForecast(model)) {
    SOLVENT_ASSIGN_OR_RETURN(*model.mutable_stand_in(),
                             FitToAll(specs[0], errors, request, tunings[0]));
  }
  distribution.mutable_least_spreads()->Assign(least.begin(), least.end());
  SetUnits(data, samples, forecast, mixed, distribution);
  return PlainSpreads(distribution, std::move(mixed));
}

}  // namespace solvent
