#include "trainer/models/forecasters/rows/feature_rows.h"

#include <algorithm>
#include <numeric>
#include <string_view>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// No job stores nearly so many. It keeps the count of a client's model's inputs within an int.
constexpr int kMostRowFeatures = 10'000'000;

absl::Status CheckIndices(std::string_view field, std::span<const int> indices, int count) {
  for (const int index : indices) SOLVENT_RETURN_IF_ERROR(CheckRange(field, index, 0, count - 1));
  return absl::OkStatus();
}

absl::Status CheckRowForEachCost(const v1::RowForEachCost& layout, TableShape table) {
  if (table.is_long) return BadInput("it needs a wide table");
  if (layout.own_features_size() % table.costs != 0)
    return BadInput("each cost needs as many own features");
  SOLVENT_RETURN_IF_ERROR(CheckIndices("own_features", layout.own_features(), table.features));
  return CheckIndices("shared_features", layout.shared_features(), table.features);
}

absl::Status CheckRowForEachSample(const v1::RowForEachSample& layout, int known_costs,
                                   TableShape table) {
  if (!table.is_long || known_costs == 0) return BadInput("it needs a long table and known costs");
  const std::int64_t most = kMostRowFeatures / known_costs;
  SOLVENT_RETURN_IF_ERROR(
      CheckRange("own_features", layout.own_features_size(), 0, static_cast<double>(most)));
  SOLVENT_RETURN_IF_ERROR(CheckIndices("own_features", layout.own_features(), table.features));
  return CheckIndices("shared_features", layout.shared_features(), table.features);
}

}  // namespace

std::vector<std::optional<int>> FindCosts(const CostNames& known,
                                          std::span<const std::string> names) {
  std::vector<std::optional<int>> places(names.size());
  if (std::ranges::equal(known, names)) {
    for (int k = 0; k < names.size(); ++k) places[k] = k;
  } else if (!known.empty()) {
    // New samples may have other costs, or spell the same ones in another way.
    const NameIndex index({known.begin(), known.end()});
    for (size_t k = 0; k < names.size(); ++k)
      places[k] = index.Find(names[k]).value_or(std::nullopt);
  }
  return places;
}

std::span<const int> PartOfCost(std::span<const int> all, int cost, int costs) {
  const size_t each = all.size() / costs;
  return all.subspan(cost * each, each);
}

bool HasRowForEachCost(const v1::Forecaster& forecaster, TableShape table) {
  return table.is_long ? !forecaster.has_row_for_each_sample() : forecaster.has_row_for_each_cost();
}

int FeaturesInRow(const v1::Forecaster& forecaster, TableShape table) {
  if (forecaster.has_row_for_each_cost()) {
    const v1::RowForEachCost& layout = forecaster.row_for_each_cost();
    return layout.shared_features_size() + layout.own_features_size() / table.costs;
  }
  if (!forecaster.has_row_for_each_sample()) return table.features;
  const v1::RowForEachSample& layout = forecaster.row_for_each_sample();
  return layout.shared_features_size() + layout.own_features_size() * forecaster.known_costs_size();
}

absl::Status CheckLayout(const v1::Forecaster& forecaster, TableShape table) {
  if (forecaster.has_row_for_each_cost())
    return Within("row_for_each_cost", CheckRowForEachCost(forecaster.row_for_each_cost(), table));
  if (!forecaster.has_row_for_each_sample()) return absl::OkStatus();
  return Within("row_for_each_sample", CheckRowForEachSample(forecaster.row_for_each_sample(),
                                                             forecaster.known_costs_size(), table));
}

FeatureRows::FeatureRows(const v1::Forecaster& forecaster, const Dataset& data)
    : forecaster_(forecaster),
      data_(data),
      is_per_cost_(HasRowForEachCost(forecaster, TableShape::Of(data))),
      width_(FeaturesInRow(forecaster, TableShape::Of(data))),
      known_costs_(FindCosts(forecaster.known_costs(), data.cost_names)),
      outputs_(data.cost_count()) {
  std::iota(outputs_.begin(), outputs_.end(), 0);
  if (!forecaster.has_row_for_each_sample()) return;
  outputs_.assign(forecaster.known_costs_size(), kNoCost);
  for (int k = 0; k < data.cost_count(); ++k) {
    if (known_costs_[k]) outputs_[*known_costs_[k]] = k;
  }
}

Doubles FeatureRows::RowOf(Doubles all, size_t cost) const {
  const size_t width = data_.feature_count();
  return all.subspan(data_.features_per_cost ? cost * width : 0, width);
}

void FeatureRows::AppendCost(Doubles all, int cost, std::vector<double>& row) const {
  const Doubles features = RowOf(all, cost);
  if (data_.features_per_cost) {
    row.insert(row.end(), features.begin(), features.end());
    return;
  }
  const v1::RowForEachCost& layout = forecaster_.row_for_each_cost();
  for (const int f : layout.shared_features()) row.push_back(features[f]);
  for (const int f : PartOfCost(layout.own_features(), cost, data_.cost_count()))
    row.push_back(features[f]);
}

void FeatureRows::AppendSample(int sample, Doubles all, std::vector<double>& row) const {
  if (!data_.features_per_cost) {
    row.insert(row.end(), all.begin(), all.end());
    return;
  }
  // A cost that the sample lacks takes the features of the one before it, or else of the first that
  // is there. Costs that are neighbours, as hours are, are most alike.
  const auto is_there = [&](int cost) { return cost != kNoCost && data_.Has(sample, cost); };
  const auto first = std::ranges::find_if(outputs_, is_there);
  Doubles features = RowOf(all, first == outputs_.end() ? 0 : *first);
  const v1::RowForEachSample& layout = forecaster_.row_for_each_sample();
  for (const int f : layout.shared_features()) row.push_back(features[f]);
  for (const int cost : outputs_) {
    if (is_there(cost)) features = RowOf(all, cost);
    for (const int f : layout.own_features()) row.push_back(features[f]);
  }
}

}  // namespace solvent
