#include "trainer/models/forecasters/rows/arrangement.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "trainer/models/feature_scaling.h"
#include "trainer/models/forecasters/rows/feature_rows.h"
#include "trainer/models/forecasters/rows/indexed_columns.h"

namespace solvent {
namespace {

// What some samples show of one cost.
struct CostSummary {
  void Add(double value) {
    sum += value;
    magnitudes += std::abs(value);
    ++count;
    nonzeros += value != 0 ? 1 : 0;
    is_ever_negative |= value < 0;
  }

  // A level near zero must not make a unit near zero. A cost of both signs can have such a level
  // while its values are large, so its unit follows the level less. This is 0 for a cost of zeros.
  double Floor() const {
    return (is_ever_negative ? 1 : 0.1) * magnitudes / std::max(nonzeros, 1.0);
  }

  double sum = 0;
  double magnitudes = 0;
  double count = 0;
  double nonzeros = 0;
  bool is_ever_negative = false;
};

std::vector<CostSummary> SummarizeCosts(const Dataset& data, std::span<const int> samples) {
  std::vector<CostSummary> costs(data.cost_count());
  for (const int sample : samples) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (data.Has(sample, k)) costs[k].Add(data.Costs(sample)[k]);
    }
  }
  return costs;
}

// Where variables come and go, each has too few samples to be told apart, and all are pooled.
std::vector<int> CostsToTellApart(std::span<const CostSummary> costs, size_t samples) {
  // A series that starts late is still worth knowing, even where most do.
  constexpr double kEnoughValues = 100;
  std::vector<int> seen;
  double values = 0;
  for (int k = 0; k < costs.size(); ++k) {
    if (costs[k].count > 0) seen.push_back(k);
    values += costs[k].count;
  }
  const double needed = std::min(static_cast<double>(samples) / 2, kEnoughValues);
  return values < needed * static_cast<double>(seen.size()) ? std::vector<int>() : seen;
}

bool DiffersFrom(double first, double value) {
  return value != first && !IsRounding(std::abs(value - first) / 2, first);
}

void MarkDifferences(Doubles first, Doubles values, std::vector<char>& differs) {
  for (size_t f = 0; f < values.size(); ++f) {
    if (differs[f] == 0 && DiffersFrom(first[f], values[f])) differs[f] = 1;
  }
}

// Returns the numeric features that differ between the costs of one sample.
std::vector<int> ContextFeatures(const FeatureRows& rows, const Dataset& data,
                                 std::span<const int> samples) {
  std::vector<char> differs(rows.width());
  std::vector<char> is_number(rows.width());
  std::vector<double> first;
  std::vector<double> values;
  for (const int sample : samples) {
    first.clear();
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(sample, k)) continue;
      values.clear();
      rows.AppendCost(data.Features(sample), k, values);
      if (first.empty()) first = values;
      MarkDifferences(first, values, differs);
      for (int f = 0; f < values.size(); ++f) {
        if (values[f] != 0 && values[f] != 1) is_number[f] = 1;
      }
    }
  }
  std::vector<int> features;
  for (int f = 0; f < rows.width(); ++f) {
    if (differs[f] != 0 && is_number[f] != 0) features.push_back(f);
  }
  return features;
}

// Returns the table's feature behind each of the first features of a cost's row.
std::vector<int> TableFeaturesOfRow(const v1::Forecaster& forecaster, const Dataset& data) {
  std::vector<int> features(data.feature_count());
  std::iota(features.begin(), features.end(), 0);
  if (!forecaster.has_row_for_each_cost()) return features;
  const auto& shared = forecaster.row_for_each_cost().shared_features();
  const auto& own = forecaster.row_for_each_cost().own_features();
  features.assign(shared.begin(), shared.end());
  features.insert(features.end(), own.begin(), own.begin() + own.size() / data.cost_count());
  return features;
}

v1::LevelUnits FitLevelUnits(const v1::Forecaster& forecaster, const Dataset& data,
                             std::span<const CostSummary> costs, std::span<const int> known) {
  v1::LevelUnits units;
  const std::vector<int> features = TableFeaturesOfRow(forecaster, data);
  for (int f = 0; f < features.size() && !data.feature_roles.empty(); ++f) {
    const FeatureRole::Kind kind = data.feature_roles[features[f]].kind;
    if (kind == FeatureRole::Kind::kLevel) {
      units.set_level_feature(f);
    } else if (kind != FeatureRole::Kind::kColumn) {
      units.add_relative_features(f);
    }
  }
  std::vector<double> floors;
  for (const CostSummary& cost : costs) {
    if (cost.Floor() > 0) floors.push_back(cost.Floor());
  }
  // A floor that is too high for a new series does more harm than one that is too low.
  std::ranges::sort(floors);
  units.set_other_floor(floors.empty() ? 1 : floors[floors.size() / 4]);
  for (const int k : known)
    units.add_floors(costs[k].Floor() > 0 ? costs[k].Floor() : units.other_floor());
  return units;
}

void SetNeverNegative(const Dataset& data, std::span<const CostSummary> costs,
                      std::span<const int> known, v1::Forecaster& forecaster) {
  if (!data.features_per_cost) {
    for (const CostSummary& cost : costs) forecaster.add_never_negative(!cost.is_ever_negative);
    return;
  }
  for (const int k : known) forecaster.add_never_negative(!costs[k].is_ever_negative);
  forecaster.add_never_negative(std::ranges::none_of(costs, &CostSummary::is_ever_negative));
}

void SetTrend(Doubles times, std::span<const int> samples, v1::Forecaster& forecaster) {
  if (times.empty()) return;
  const double span = times[samples.back()] - times[samples.front()];
  if (!(span > 0)) return;
  forecaster.mutable_trend()->set_latest(times[samples.back()]);
  forecaster.mutable_trend()->set_span(span);
}

}  // namespace

v1::RowForEachSample FeaturesOfWholeSamples(const Dataset& data, std::span<const int> samples) {
  std::vector<char> within_samples(data.feature_count());
  std::vector<char> within_costs(data.feature_count());
  std::vector<Doubles> first_of_cost(data.cost_count());
  for (const int sample : samples) {
    Doubles first;
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(sample, k)) continue;
      const Doubles values = data.FeaturesOfCost(sample, k);
      if (first.empty()) first = values;
      if (first_of_cost[k].empty()) first_of_cost[k] = values;
      MarkDifferences(first, values, within_samples);
      MarkDifferences(first_of_cost[k], values, within_costs);
    }
  }
  v1::RowForEachSample layout;
  for (int f = 0; f < data.feature_count(); ++f) {
    if (within_costs[f] == 0) continue;
    (within_samples[f] != 0 ? layout.mutable_own_features() : layout.mutable_shared_features())
        ->Add(f);
  }
  return layout;
}

v1::Forecaster ArrangeRows(const ForecasterSpec& spec, const Dataset& data,
                           std::span<const int> samples) {
  v1::Forecaster forecaster;
  forecaster.set_name(spec.name);
  forecaster.set_corrects_forecast(spec.corrects_forecast);
  if (spec.rows == ForecasterSpec::Rows::kForEachCost) {
    if (std::optional<v1::RowForEachCost> layout = FindIndexedColumns(data))
      *forecaster.mutable_row_for_each_cost() = *std::move(layout);
  }
  const std::vector<CostSummary> costs = SummarizeCosts(data, samples);
  std::vector<int> known;
  if (HasRowForEachCost(forecaster, TableShape::Of(data)) &&
      (!spec.is_plain || data.absent.empty()))
    known = CostsToTellApart(costs, samples.size());
  for (const int k : known) {
    forecaster.add_known_costs(data.cost_names[k]);
    forecaster.add_cost_levels(costs[k].sum / costs[k].count);
  }
  if (spec.rows == ForecasterSpec::Rows::kForEachSample && !known.empty()) {
    v1::RowForEachSample layout = FeaturesOfWholeSamples(data, samples);
    if (layout.own_features_size() + layout.shared_features_size() > 0)
      *forecaster.mutable_row_for_each_sample() = std::move(layout);
  }
  const FeatureRows rows(forecaster, data);
  // A sample's means over many series tell its day from all others, which a model that bends would
  // learn by heart.
  const bool takes_context = !spec.is_plain && (!spec.in_level_units || spec.kind == kRidgeKind);
  if (rows.is_per_cost() && takes_context) {
    const std::vector<int> context = ContextFeatures(rows, data, samples);
    forecaster.mutable_context_features()->Assign(context.begin(), context.end());
  }
  if (rows.is_per_cost() && spec.in_level_units)
    *forecaster.mutable_level_units() = FitLevelUnits(forecaster, data, costs, known);
  if (forecaster.has_level_units() && spec.kind == kTreesKind && known.size() > 1) {
    const std::vector<int> labels =
        LabelsOfCosts({forecaster.known_costs().begin(), forecaster.known_costs().end()});
    forecaster.mutable_cost_labels()->Assign(labels.begin(), labels.end());
  }
  if (spec.has_trend) SetTrend(data.timeline.times(), samples, forecaster);
  // A negative demand can make a task infeasible, where a negative price only ranks last.
  const bool has_entries = !data.schema.uncertain_entries().empty();
  if ((spec.in_level_units || has_entries) && spec.kind != kConstantKind && !spec.is_plain)
    SetNeverNegative(data, costs, known, forecaster);
  return forecaster;
}

}  // namespace solvent
