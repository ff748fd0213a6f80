#include "trainer/samples/value_ranges.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "trainer/tasks/names.h"

namespace solvent {

v1::ValueRange RangeOf(std::vector<double> values) {
  v1::ValueRange range;
  if (values.empty()) return range;
  const auto [low, high] = std::ranges::minmax(values);
  range.set_low(low);
  range.set_high(high);
  std::erase(values, 0.0);
  if (values.empty()) return range;
  for (double& value : values) value = std::abs(value);
  const auto magnitude_at = [&](size_t place) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(place));
    return values[place];
  };
  range.set_size(magnitude_at(values.size() / 2));
  range.set_small_size(magnitude_at(values.size() / 20));
  return range;
}

bool IsValidRange(const v1::ValueRange& range) {
  return std::isfinite(range.low()) && std::isfinite(range.high()) && range.low() <= range.high() &&
         std::isfinite(range.size()) && std::isfinite(range.small_size());
}

void FitCostRanges(std::span<const int> fitted, Dataset& data) {
  data.schema.clear_cost_ranges();
  for (int k = 0; k < data.cost_count(); ++k) {
    std::vector<double> values;
    for (const int sample : fitted) {
      if (data.Has(sample, k)) values.push_back(data.Costs(sample)[k]);
    }
    if (values.empty()) continue;
    v1::ValueRange range = RangeOf(std::move(values));
    range.set_name(data.cost_names[k]);
    if (IsValidRange(range)) *data.schema.add_cost_ranges() = std::move(range);
  }
}

std::vector<const v1::ValueRange*> CostRanges(const v1::TableSchema& schema, const Dataset& data) {
  std::vector<const v1::ValueRange*> ranges(data.cost_count());
  std::vector<std::string> names;
  names.reserve(schema.cost_ranges_size());
  for (const v1::ValueRange& range : schema.cost_ranges()) names.push_back(range.name());
  if (names.empty()) return ranges;
  if (names == data.cost_names) {
    for (int k = 0; k < data.cost_count(); ++k) ranges[k] = &schema.cost_ranges(k);
    return ranges;
  }
  const NameIndex index(std::move(names));
  for (int k = 0; k < data.cost_count(); ++k) {
    if (const std::optional<int> place = index.Find(data.cost_names[k]).value_or(std::nullopt))
      ranges[k] = &schema.cost_ranges(*place);
  }
  return ranges;
}

void Envelope::Add(double value) {
  low_ = std::fmin(low_, value);
  high_ = std::fmax(high_, value);
}

double Envelope::Damp(double value) const {
  const double margin = (high_ - low_) / 2;
  // A series that has never moved gives no measure of a spike.
  return margin > 0 && !std::isnan(value) ? std::clamp(value, low_ - margin, high_ + margin)
                                          : value;
}

std::string DescribeSpike(std::string_view what, double value, double damped) {
  return absl::StrFormat(
      "%s is %.7g, far outside its training range and its other recent values, so it counts as "
      "%.4g",
      what, value, damped);
}

}  // namespace solvent
