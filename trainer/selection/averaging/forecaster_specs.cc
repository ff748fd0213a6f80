#include "trainer/selection/averaging/forecaster_specs.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>

#include "trainer/models/forecasters/rows/arrangement.h"
#include "trainer/models/forecasters/rows/indexed_columns.h"
#include "trainer/models/forecasters/rows/recent_level.h"

namespace solvent {
namespace {

using Rows = ForecasterSpec::Rows;
using Specs = std::vector<ForecasterSpec>;

// Whether the costs are positive, but for the rare zero that a count of demand has.
bool SuitsLogarithms(const Dataset& data) {
  std::int64_t zeros = 0;
  std::int64_t count = 0;
  for (const int sample : data.Fitted()) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(sample, k)) continue;
      if (data.Costs(sample)[k] < 0) return false;
      zeros += data.Costs(sample)[k] == 0 ? 1 : 0;
      ++count;
    }
  }
  return 50 * zeros <= count;
}

// Sums over one cost's values and their times.
struct TrendSums {
  void Add(double time, double value) {
    ++count;
    const double time_step = time - mean_time;
    const double value_step = value - mean_value;
    mean_time += time_step / count;
    mean_value += value_step / count;
    time_squares += time_step * (time - mean_time);
    value_squares += value_step * (value - mean_value);
    products += time_step * (value - mean_value);
  }
  // The share of the values' variance that a straight line through time explains.
  double Explained() const {
    return products == 0 ? 0 : (products / time_squares) * (products / value_squares);
  }

  double count = 0;
  double mean_time = 0;
  double mean_value = 0;
  double time_squares = 0;
  double value_squares = 0;
  double products = 0;
};

// Whether time alone explains enough of some cost for the held-out samples to be asked about it.
bool ShowsTrend(const Dataset& data) {
  constexpr double kLeastExplained = 0.1;
  const Doubles times = data.timeline.times();
  if (times.empty()) return false;
  std::vector<TrendSums> costs(data.cost_count());
  for (const int sample : data.Fitted()) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (data.Has(sample, k)) costs[k].Add(times[sample], data.Costs(sample)[k]);
    }
  }
  // Among many costs, or few values, one may seem to have a trend by chance.
  return std::ranges::any_of(costs, [&](const TrendSums& cost) {
    return cost.Explained() > std::max(kLeastExplained, 12 / std::max(cost.count, 15.0));
  });
}

// Whether a long table's costs are series, which go on from one sample to the next.
bool HoldsLongSeries(const Dataset& data) {
  return data.features_per_cost && !(data.feature_roles.empty() && data.bound_columns.empty());
}

// A long table of series is given to the slower forecasters only if it has few rows.
bool HasManyRows(const Dataset& data) {
  constexpr size_t kManyRows = 20'000;
  return (data.train.size() + data.validation.size()) * data.cost_names.size() > kManyRows;
}

// Trees with a row for each of so many values take minutes, where a wide table's own take seconds.
bool HasTooManyValuesForTrees(const Dataset& data) {
  constexpr size_t kMostValues = 250'000;
  return (data.train.size() + data.validation.size()) * data.cost_names.size() > kMostValues;
}

// Whether all of a long table's sample is few enough inputs for one row.
bool SuitsWholeSamples(const Dataset& data) {
  constexpr int kMostInputs = 400;
  if (data.cost_count() < 2 || data.cost_count() > kMostInputs) return false;
  const v1::RowForEachSample layout = FeaturesOfWholeSamples(data, data.Fitted());
  return layout.own_features_size() * data.cost_count() <= kMostInputs;
}

// A model in which each cost sees every cost's lags grows with the square of their number.
bool HasTooManyLagsForOneRow(const Dataset& data) {
  constexpr std::int64_t kMostSlopes = 30'000;
  const std::int64_t lags = std::ranges::count_if(
      data.feature_roles, [](FeatureRole role) { return role.kind != FeatureRole::Kind::kColumn; });
  return !data.features_per_cost && lags * data.cost_count() > kMostSlopes;
}

// Returns the forecasters that suit any data, whichever `rows` they take.
Specs GeneralSpecs(const Dataset& data, Rows rows) {
  // A table may be a history whether or not it says so, and generated samples never are.
  const bool is_history = !data.file_name.empty();
  const std::string lately = is_history ? ", favouring recent samples" : "";
  Specs specs;
  if (is_history) specs.push_back({"ridge" + lately, kRidgeKind, v1::TRANSFORM_UNSPECIFIED, true});
  specs.push_back({"MLP", kMlpKind});
  specs.push_back({"robust ridge" + lately, kRidgeKind, v1::TRANSFORM_ASINH, is_history});
  specs.push_back({"robust MLP" + lately, kMlpKind, v1::TRANSFORM_ASINH, is_history});
  if (is_history && data.features_per_cost && rows == Rows::kAsInTable) {
    specs.push_back({"extra trees", kExtraTreesKind});
    specs.push_back({.name = "robust boosted trees, on contrasts",
                     .kind = kTreesKind,
                     .transform = v1::TRANSFORM_ASINH,
                     .fits_contrasts = true});
  } else if (is_history) {
    specs.push_back({"robust boosted trees" + lately, kTreesKind, v1::TRANSFORM_ASINH, true});
  }
  if (SuitsLogarithms(data)) {
    specs.push_back({"log ridge", kRidgeKind, v1::TRANSFORM_LOG});
    specs.push_back({"log MLP", kMlpKind, v1::TRANSFORM_LOG});
  }
  for (ForecasterSpec& spec : specs) spec.rows = rows;
  return specs;
}

void AddOnWholeSamples(const Dataset& data, Specs& specs) {
  Specs whole = GeneralSpecs(data, Rows::kForEachSample);
  whole.insert(whole.begin(), {.name = "ridge", .rows = Rows::kForEachSample});
  for (ForecasterSpec& spec : whole) {
    spec.name += ", on whole samples";
    specs.push_back(std::move(spec));
  }
}

void AddCorrections(Rows rows, bool in_level_units, Specs& specs) {
  specs.push_back(
      {.name = "your forecast", .kind = kConstantKind, .corrects_forecast = true, .rows = rows});
  for (const auto& [name, kind] : {std::pair("ridge", kRidgeKind), std::pair("an MLP", kMlpKind)}) {
    specs.push_back({.name = absl::StrCat("your forecast, corrected by ", name),
                     .kind = kind,
                     .transform = v1::TRANSFORM_ASINH,
                     .corrects_forecast = true,
                     .rows = rows,
                     .in_level_units = in_level_units});
  }
}

ForecasterSpec AcrossSeries(std::string_view name, std::string_view kind) {
  return {.name = absl::StrCat(name, " across series"),
          .kind = kind,
          .rows = Rows::kForEachCost,
          .in_level_units = true};
}

void AddTrends(const Dataset& data, bool across_series, Specs& specs) {
  if (across_series) {
    ForecasterSpec& spec = specs.emplace_back(AcrossSeries("ridge", kRidgeKind));
    spec.name += ", with a trend";
    spec.has_trend = true;
    return;
  }
  specs.push_back({.name = "ridge, with a trend", .has_trend = true});
  if (SuitsLogarithms(data)) {
    specs.push_back(
        {.name = "log ridge, with a trend", .transform = v1::TRANSFORM_LOG, .has_trend = true});
  }
}

// Trees cannot extrapolate, and the others take a high level for a wide spread. So all are moved
// with a level that training never saw, and two more never see the level at all.
void FollowRecentLevel(const v1::RecentLevel& level, Rows rows, bool adds_relative, Specs& specs) {
  for (ForecasterSpec& spec : specs) {
    if (spec.corrects_forecast && spec.kind == kConstantKind) continue;
    v1::RecentLevel& own = spec.recent_level.emplace(level);
    // These take the costs to be in proportion to their level, and go on doing so.
    if (spec.transform == v1::TRANSFORM_LOG || spec.in_level_units)
      own.set_scales_up(level.scales_down());
  }
  if (!adds_relative) return;
  specs.push_back({.name = "robust ridge, relative to the recent level",
                   .transform = v1::TRANSFORM_ASINH,
                   .favours_recent = true,
                   .rows = rows,
                   .recent_level = level,
                   .is_relative = true});
  specs.push_back({.name = std::string(kRecentMeanForecaster),
                   .kind = kConstantKind,
                   .favours_recent = true,
                   .rows = rows,
                   .recent_level = level,
                   .is_relative = true});
}

}  // namespace

std::vector<ForecasterSpec> BaselineSpecs(const Dataset& data) {
  const Rows rows = HasTooManyLagsForOneRow(data) ? Rows::kForEachCost : Rows::kAsInTable;
  return {{.name = "historical mean", .kind = kConstantKind, .rows = rows},
          {.name = "ridge", .kind = kRidgeKind, .rows = rows},
          {.name = "boosted trees", .kind = kTreesKind, .rows = rows}};
}

std::vector<ForecasterSpec> ForecasterSpecs(const Dataset& data) {
  Specs specs = BaselineSpecs(data);
  const Rows rows = specs.front().rows;
  const bool is_long_series = HoldsLongSeries(data);
  const bool only_across = rows == Rows::kForEachCost || (is_long_series && HasManyRows(data));
  if (!only_across)
    std::ranges::move(GeneralSpecs(data, Rows::kAsInTable), std::back_inserter(specs));
  if (only_across && SuitsLogarithms(data))
    specs.push_back({.name = "log ridge", .transform = v1::TRANSFORM_LOG, .rows = rows});
  if (!data.forecasts.empty()) AddCorrections(rows, is_long_series || only_across, specs);
  if (is_long_series || (!data.file_name.empty() && FindIndexedColumns(data))) {
    specs.push_back(AcrossSeries("ridge", kRidgeKind));
    if (is_long_series || only_across || !HasTooManyValuesForTrees(data))
      specs.push_back(AcrossSeries("boosted trees", kTreesKind));
  }
  if (is_long_series || only_across)
    specs.emplace_back(AcrossSeries("robust ridge", kRidgeKind)).transform = v1::TRANSFORM_ASINH;
  if (is_long_series && SuitsWholeSamples(data)) AddOnWholeSamples(data, specs);
  if (ShowsTrend(data)) AddTrends(data, is_long_series || only_across, specs);
  if (const std::optional<v1::RecentLevel> level = FindRecentLevel(data)) {
    // Series of many sizes each have a level of their own, which those across series go by.
    FollowRecentLevel(*level, rows, /*adds_relative=*/!only_across || !level->scales_up(), specs);
  }
  return specs;
}

}  // namespace solvent
