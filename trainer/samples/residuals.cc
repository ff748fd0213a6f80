#include "trainer/samples/residuals.h"

#include <algorithm>
#include <cmath>

namespace solvent {
namespace {

// Takes each cost's mean out of its residuals. Where a long table's variables come and go, each has
// too few samples for a mean of its own, and all share one.
void Centre(const Dataset& data, std::vector<double>& residuals) {
  const auto absent = std::ranges::count_if(residuals, [](double one) { return std::isnan(one); });
  const size_t width =
      data.features_per_cost && 2 * absent > std::ssize(residuals) ? 1 : data.cost_count();
  std::vector<double> sums(width);
  std::vector<double> counts(width);
  for (size_t at = 0; at < residuals.size(); ++at) {
    if (std::isnan(residuals[at])) continue;
    sums[at % width] += residuals[at];
    ++counts[at % width];
  }
  for (size_t at = 0; at < residuals.size(); ++at)
    residuals[at] -= sums[at % width] / std::max(counts[at % width], 1.0);
}

// Returns a feature less its mean, in each row of features. It is zero in a row that is absent.
std::vector<double> CentredFeature(const Dataset& data, std::span<const int> samples, int feature) {
  std::vector<double> values;
  values.reserve(samples.size() * data.feature_rows());
  double mean = 0;
  double count = 0;
  for (const int sample : samples) {
    for (int k = 0; k < data.feature_rows(); ++k) {
      const bool has = !data.features_per_cost || data.Has(sample, k);
      values.push_back(has ? data.FeaturesOfCost(sample, k)[feature] : std::nan(""));
      // A running mean leaves a constant feature at exactly zero.
      if (has) mean += (values.back() - mean) / ++count;
    }
  }
  for (double& value : values) value = std::isnan(value) ? 0 : value - mean;
  return values;
}

// Takes out of the residuals what one feature explains: with one slope for a long table, and one
// for each cost of a wide one.
void RegressOn(Doubles feature, std::vector<double>& residuals) {
  const double squares = Dot(feature, feature);
  if (!(squares > 0)) return;
  std::vector<double> slopes(residuals.size() / feature.size());
  for (size_t row = 0, at = 0; row < feature.size(); ++row) {
    for (double& slope : slopes) {
      const double residual = residuals[at++];
      slope += std::isnan(residual) ? 0 : feature[row] * residual;
    }
  }
  for (double& slope : slopes) slope /= squares;
  for (size_t row = 0, at = 0; row < feature.size(); ++row) {
    for (const double slope : slopes) residuals[at++] -= slope * feature[row];
  }
}

}  // namespace

// Coordinate descent lowers the error at every step, so it can end wherever its work is used up.
std::vector<double> LinearResiduals(const Dataset& data, std::span<const int> samples) {
  constexpr double kMostProducts = 2e8;
  constexpr double kMostSweeps = 8;
  std::vector<double> residuals;
  residuals.reserve(samples.size() * data.cost_count());
  for (const int sample : samples) {
    for (int k = 0; k < data.cost_count(); ++k)
      residuals.push_back(data.Has(sample, k) ? data.Costs(sample)[k] : std::nan(""));
  }
  const double products = static_cast<double>(residuals.size()) * data.feature_count();
  const auto sweeps = static_cast<int>(std::clamp(kMostProducts / products, 1.0, kMostSweeps));
  Centre(data, residuals);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int feature = 0; feature < data.feature_count(); ++feature)
      RegressOn(CentredFeature(data, samples, feature), residuals);
    Centre(data, residuals);
  }
  return residuals;
}

}  // namespace solvent
