#include "trainer/evaluation/live/held_out_record.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "trainer/evaluation/live/forecast_errors.h"
#include "trainer/evaluation/live/usual.h"
#include "trainer/samples/feature_encoder.h"

namespace solvent {
namespace {

size_t CountOfNumbers(Doubles values) {
  return std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
}

double RootMeanSquare(std::vector<double> values) {
  for (double& value : values) value *= value;
  return std::sqrt(MeanOfNumbers(values));
}

std::vector<double> AllNumbers(const ForecastErrors& errors) {
  std::vector<double> all;
  for (const std::vector<double>& own : errors.by_cost)
    std::ranges::remove_copy_if(own, std::back_inserter(all),
                                [](double one) { return std::isnan(one); });
  return all;
}

v1::Usual UsualLevel(const std::vector<double>& levels) {
  const size_t window = std::min<size_t>(28, levels.size());
  v1::Usual usual = UsualOf(levels);
  double low = usual.mean();
  double high = usual.mean();
  for (size_t first = 0; first + window <= levels.size(); ++first) {
    const double mean = MeanOfNumbers(Doubles(levels).subspan(first, window));
    low = std::fmin(low, mean);
    high = std::fmax(high, mean);
  }
  usual.set_low(low);
  usual.set_high(high);
  return usual;
}

}  // namespace

std::optional<v1::HeldOutRecord> RecordHeldOut(const Dataset& data, std::span<const int> samples,
                                               const Predictions& forecasts) {
  if (samples.size() < kFewestWatched) return std::nullopt;
  ForecastErrors errors(data, samples, forecasts);
  // The errors of an exact fit are rounding, which says nothing of later ones.
  const double least_scale = 1e-3 * MeanOfNumbers(Magnitudes(LevelsOf(data, samples)));
  v1::HeldOutRecord record;
  record.set_other_scale(std::max(RootMeanSquare(AllNumbers(errors)), least_scale));
  if (!(record.other_scale() > 0) || !std::isfinite(record.other_scale())) return std::nullopt;
  record.set_mean_bias(errors.mean_bias);
  record.set_mean_error(errors.mean_size);
  const auto has_enough = [&](int k) {
    return CountOfNumbers(errors.by_cost[k]) >= kFewestWatched;
  };
  std::vector<double> scales(data.cost_count(), record.other_scale());
  for (int k = 0; k < data.cost_count(); ++k) {
    // A series that hardly moved would otherwise outweigh all the others once it does.
    if (has_enough(k))
      scales[k] =
          std::max({RootMeanSquare(errors.by_cost[k]), least_scale, record.other_scale() / 100});
  }
  errors.Standardize(scales);
  for (int k = 0; k < data.cost_count(); ++k) {
    if (!has_enough(k)) continue;
    v1::CostErrors& own = *record.add_costs();
    own.set_scale(scales[k]);
    *own.mutable_signed_errors() = UsualOf(errors.by_cost[k]);
    own.mutable_signed_errors()->set_name(data.cost_names[k]);
    *own.mutable_sizes() = UsualOf(Magnitudes(errors.by_cost[k]));
  }
  *record.mutable_bias() = UsualOf(errors.biases);
  *record.mutable_error() = UsualOf(errors.sizes);
  std::vector<double> sizes = Magnitudes(AllNumbers(errors));
  const auto ninth = sizes.begin() + 9 * std::ssize(sizes) / 10;
  std::ranges::nth_element(sizes, ninth);
  // Where the scales are at their floor, the errors are far smaller than those.
  record.set_usual_error(std::max(*ninth, 0.5));
  RecordFittedLevels(data, record);
  return record;
}

void RecordFittedLevels(const Dataset& data, v1::HeldOutRecord& record) {
  constexpr size_t kMostSamples = 5000;
  const std::vector<int> all = data.timeline.InOrder(data.Fitted());
  const std::span<const int> samples = std::span(all).last(std::min(all.size(), kMostSamples));
  *record.mutable_level() = UsualLevel(LevelsOf(data, samples));
  record.clear_features();
  for (const int f : NumericFeatures(data.schema)) {
    v1::Usual& usual = *record.add_features() = UsualOf(ValuesOfFeature(data, samples, f));
    usual.set_name(data.feature_names[f]);
  }
}

}  // namespace solvent
