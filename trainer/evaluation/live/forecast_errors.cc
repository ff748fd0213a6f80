#include "trainer/evaluation/live/forecast_errors.h"

#include <cmath>

#include "trainer/evaluation/live/usual.h"
#include "trainer/files/tables/table.h"

namespace solvent {
namespace {

// Returns each sample's mean of `value_of` over its first `count` costs, as far as it has them.
std::vector<double> MeansOverCosts(const Dataset& data, std::span<const int> samples, int count,
                                   const auto& value_of) {
  std::vector<double> means;
  means.reserve(samples.size());
  std::vector<double> values(count);
  for (const int sample : samples) {
    for (int k = 0; k < count; ++k)
      values[k] = data.Has(sample, k) ? value_of(sample, k) : kMissing;
    means.push_back(MeanOfNumbers(values));
  }
  return means;
}

}  // namespace

ForecastErrors::ForecastErrors(const Dataset& data, std::span<const int> samples,
                               const Predictions& forecasts)
    : by_cost(data.cost_count(), std::vector<double>(samples.size(), kMissing)) {
  double count = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    for (int k = 0; k < data.cost_count(); ++k) {
      const double error = data.Costs(samples[i])[k] - forecasts[i][k];
      if (!data.Has(samples[i], k) || data.IsCertain(samples[i], k) || !std::isfinite(error))
        continue;
      by_cost[k][i] = error;
      ++count;
      mean_bias += (error - mean_bias) / count;
      mean_size += (std::abs(error) - mean_size) / count;
    }
  }
}

void ForecastErrors::Standardize(Doubles scales) {
  std::vector<double> errors(by_cost.size());
  for (size_t i = 0; i < by_cost.front().size(); ++i) {
    for (size_t k = 0; k < by_cost.size(); ++k) errors[k] = by_cost[k][i] /= scales[k];
    biases.push_back(MeanOfNumbers(errors));
    sizes.push_back(MeanOfNumbers(Magnitudes(errors)));
  }
}

std::vector<double> Magnitudes(std::vector<double> values) {
  for (double& value : values) value = std::abs(value);
  return values;
}

std::vector<double> LevelsOf(const Dataset& data, std::span<const int> samples) {
  return MeansOverCosts(data, samples, data.cost_count(), [&](int sample, int k) {
    return data.IsCertain(sample, k) ? kMissing : data.Costs(sample)[k];
  });
}

std::vector<double> ValuesOfFeature(const Dataset& data, std::span<const int> samples,
                                    int feature) {
  return MeansOverCosts(data, samples, data.feature_rows(), [&](int sample, int row) {
    return data.FeaturesOfCost(sample, row)[feature];
  });
}

}  // namespace solvent
