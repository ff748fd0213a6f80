#include "trainer/models/feature_scaling.h"

#include <algorithm>
#include <cmath>

namespace solvent {

bool IsRounding(double spread, double mean) {
  return !(spread > std::max(1e-7 * std::abs(mean), 1e-14));
}

FeatureScaling FitFeatureScaling(const Dataset& data) {
  // Welford's method, which leaves a constant feature with exactly no spread.
  FeatureScaling scaling{std::vector<double>(data.feature_count()),
                         std::vector<double>(data.feature_count())};
  double count = 0;
  for (const int sample : data.train) {
    for (int row = 0; row < data.feature_rows(); ++row) {
      if (!data.Has(sample, row)) continue;
      ++count;
      const Doubles values = data.FeaturesOfCost(sample, row);
      for (int f = 0; f < values.size(); ++f) {
        const double deviation = values[f] - scaling.means[f];
        scaling.means[f] += deviation / count;
        scaling.scales[f] += deviation * (values[f] - scaling.means[f]);
      }
    }
  }
  for (int f = 0; f < scaling.scales.size(); ++f) {
    const double spread = std::sqrt(scaling.scales[f] / count);
    scaling.scales[f] = IsRounding(spread, scaling.means[f]) ? 1 : spread;
  }
  return scaling;
}

}  // namespace solvent
