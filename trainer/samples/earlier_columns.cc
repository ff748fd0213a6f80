#include "trainer/samples/earlier_columns.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "trainer/files/quote.h"
#include "trainer/samples/feature_encoder.h"
#include "trainer/samples/value_ranges.h"

namespace solvent {
namespace {

// The values of one column in the order of its samples, with their mean and standard deviation.
struct ColumnValues {
  void Finish() {
    const auto count = static_cast<double>(values.size());
    for (const double value : values) mean += value / count;
    for (const double value : values) deviation += (value - mean) * (value - mean) / count;
    deviation = std::sqrt(deviation);
  }

  std::vector<double> values;
  double mean = 0;
  double deviation = 0;
};

// Returns how much a feature differs from a cost in its mean and spread, unless that is too much
// for it to be in the cost's unit. Costs around zero have no level that could move.
std::optional<double> Unlikeness(const ColumnValues& feature, const ColumnValues& cost) {
  const double offset = std::abs(feature.mean - cost.mean) / cost.deviation;
  const double ratio = feature.deviation / cost.deviation;
  if (!(offset <= 0.3 && ratio >= 0.4 && ratio <= 1.5 && std::abs(cost.mean) > cost.deviation / 2))
    return std::nullopt;
  return offset + std::abs(std::log(ratio));
}

bool MovesWith(const ColumnValues& feature, const ColumnValues& cost) {
  constexpr double kLeastCorrelation = 0.25;
  double products = 0;
  for (size_t i = 0; i < cost.values.size(); ++i)
    products += (feature.values[i] - feature.mean) * (cost.values[i] - cost.mean);
  return products > kLeastCorrelation * static_cast<double>(cost.values.size()) *
                        feature.deviation * cost.deviation;
}

bool IsLagOf(const ColumnValues& feature, const ColumnValues& cost) {
  constexpr size_t kLongestLag = 28;
  for (size_t lag = 1; lag <= kLongestLag; ++lag) {
    size_t equal = 0;
    for (size_t i = lag; i < cost.values.size(); ++i)
      equal += feature.values[i] == cost.values[i - lag] ? 1 : 0;
    if (10 * equal > 8 * cost.values.size()) return true;
  }
  return false;
}

// Returns the cost that a feature is an earlier value of, if there is one.
std::optional<int> CostBehind(const ColumnValues& feature, std::span<const ColumnValues> costs) {
  std::vector<std::pair<double, int>> alike;
  for (int k = 0; k < costs.size(); ++k) {
    if (const std::optional<double> unlikeness = Unlikeness(feature, costs[k]))
      alike.emplace_back(*unlikeness, k);
  }
  std::ranges::sort(alike);
  // Neighbouring hours are so alike that the nearest need not be the right one.
  constexpr size_t kMostTried = 6;
  alike.resize(std::min(alike.size(), kMostTried));
  for (const auto& [unlikeness, k] : alike) {
    if (IsLagOf(feature, costs[k])) return k;
  }
  if (alike.empty() || !MovesWith(feature, costs[alike.front().second])) return std::nullopt;
  return alike.front().second;
}

// A long table has one column of costs, and a wide one has one for each.
std::vector<ColumnValues> CostColumns(const Dataset& data, std::span<const int> samples) {
  std::vector<ColumnValues> costs(data.features_per_cost ? 1 : data.cost_count());
  for (const int sample : samples) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (data.Has(sample, k))
        costs[data.features_per_cost ? 0 : k].values.push_back(data.Costs(sample)[k]);
    }
  }
  for (ColumnValues& cost : costs) cost.Finish();
  return costs;
}

ColumnValues FeatureColumn(const Dataset& data, std::span<const int> samples, int feature) {
  ColumnValues column;
  for (const int sample : samples) {
    for (int row = 0; row < data.feature_rows(); ++row) {
      if (!data.features_per_cost || data.Has(sample, row))
        column.values.push_back(data.FeaturesOfCost(sample, row)[feature]);
    }
  }
  column.Finish();
  return column;
}

struct SpikedCell {
  size_t index = 0;
  double damped = 0;
};

// `own` has the features that are earlier values of the cost.
std::optional<SpikedCell> FindSpike(const Dataset& data, size_t sample, size_t cost,
                                    std::span<const int> own, const v1::ValueRange& range) {
  const Doubles features = data.FeaturesOfCost(sample, cost);
  for (const int f : own) {
    Envelope envelope(range);
    if (!envelope.IsSpike(features[f])) continue;
    for (const int other : own) {
      if (other != f) envelope.Add(features[other]);
    }
    if (envelope.IsSpike(features[f]))
      return SpikedCell{static_cast<size_t>(&features[f] - data.features.data()),
                        envelope.Damp(features[f])};
  }
  return std::nullopt;
}

}  // namespace

void FindEarlierColumns(std::span<const int> fitted, Dataset& data) {
  constexpr size_t kFewestSamples = 30;
  constexpr size_t kMostRows = 20'000;
  constexpr size_t kMostPairs = 4'000'000;
  data.schema.clear_earlier_columns();
  const bool is_long = data.features_per_cost;
  if (fitted.size() < kFewestSamples ||
      (!is_long &&
       (!data.absent.empty() || data.cost_names.size() * data.feature_names.size() > kMostPairs)))
    return;
  fitted = fitted.last(
      std::min(fitted.size(), std::max(kFewestSamples, kMostRows / data.cost_names.size())));
  const std::vector<ColumnValues> costs = CostColumns(data, fitted);
  for (const int f : NumericFeatures(data.schema)) {
    const std::optional<int> cost = CostBehind(FeatureColumn(data, fitted, f), costs);
    if (!cost) continue;
    v1::EarlierColumn& column = *data.schema.add_earlier_columns();
    column.set_feature(f);
    column.set_cost(*cost);
  }
}

void DampEarlierColumns(Dataset& data) {
  if (data.schema.earlier_columns_size() < 2) return;
  const std::vector<const v1::ValueRange*> ranges = CostRanges(data.schema, data);
  std::vector<std::vector<int>> by_cost(data.cost_count());
  for (const v1::EarlierColumn& column : data.schema.earlier_columns()) {
    if (column.cost() < by_cost.size()) by_cost[column.cost()].push_back(column.feature());
  }
  for (int sample = 0; sample < data.sample_count(); ++sample) {
    std::vector<SpikedCell> spikes;
    for (int k = 0; k < data.cost_count(); ++k) {
      const std::vector<int>& own = by_cost[data.features_per_cost ? 0 : k];
      // One column alone cannot tell a spike from a lasting shift.
      if (own.size() < 2 || ranges[k] == nullptr || !data.Has(sample, k)) continue;
      if (const std::optional<SpikedCell> spike = FindSpike(data, sample, k, own, *ranges[k]))
        spikes.push_back(*spike);
    }
    if (std::ssize(spikes) > std::max(1, data.cost_count() / 4)) continue;
    for (const auto& [index, damped] : spikes) {
      const std::string name = Quote(data.feature_names[index % data.feature_names.size()]);
      data.remarks.push_back(
          {.sample = sample, .text = DescribeSpike(name, data.features[index], damped)});
      data.features[index] = damped;
    }
  }
}

}  // namespace solvent
