#include "trainer/evaluation/quantiles.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "boost/math/distributions/normal.hpp"

namespace solvent {

double NormalCdf(double deviate) { return std::erfc(-deviate / std::numbers::sqrt2) / 2; }

double NormalQuantile(double level) { return boost::math::quantile(boost::math::normal(), level); }

double QuantileOf(Doubles sorted, double level) {
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp(level * count - 0.5, 0.0, count - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - static_cast<double>(below));
}

}  // namespace solvent
