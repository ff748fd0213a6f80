#include "trainer/evaluation/live/usual.h"

#include <algorithm>
#include <cmath>

namespace solvent {
namespace {

bool IsNan(double value) { return std::isnan(value); }

// Bartlett's estimate of how much correlation between neighbours widens the variance of a mean.
double PersistenceOf(Doubles values, double mean, double variance) {
  const size_t window = std::min<size_t>(values.size() / 4, 45);
  double sum = 1;
  for (size_t lag = 1; lag < window && variance > 0; ++lag) {
    double products = 0;
    for (size_t i = lag; i < values.size(); ++i)
      products += (values[i] - mean) * (values[i - lag] - mean);
    sum += 2 * (1 - static_cast<double>(lag) / static_cast<double>(window)) * products /
           (variance * static_cast<double>(values.size()));
  }
  return std::max(sum, 1.0);
}

}  // namespace

double MeanOfNumbers(Doubles values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (IsNan(value)) continue;
    sum += value;
    ++count;
  }
  return sum / count;
}

v1::Usual UsualOf(std::vector<double> values) {
  std::erase_if(values, IsNan);
  v1::Usual usual;
  if (values.empty()) return usual;
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const size_t wild = sorted.size() / 100;
  usual.set_low(sorted[wild]);
  usual.set_high(sorted[sorted.size() - 1 - wild]);
  for (double& value : values) value = std::clamp(value, usual.low(), usual.high());
  const double mean = MeanOfNumbers(values);
  double variance = 0;
  for (const double value : values)
    variance += (value - mean) * (value - mean) / static_cast<double>(values.size());
  usual.set_count(static_cast<int>(values.size()));
  usual.set_mean(mean);
  usual.set_deviation(std::sqrt(variance));
  usual.set_persistence(PersistenceOf(values, mean, variance));
  return IsValidUsual(usual) ? usual : v1::Usual();
}

bool IsValidUsual(const v1::Usual& usual) {
  return std::isfinite(usual.mean() + usual.deviation() + usual.persistence()) &&
         std::isfinite(usual.high() - usual.low()) && usual.low() <= usual.high();
}

double DeviateOf(const v1::Usual& usual, Doubles values, double reference) {
  constexpr double kFewest = 10;
  if (usual.count() < kFewest || !IsValidUsual(usual)) return 0;
  // The limits lie a deviation further out, so that a number that has left them for good shows.
  const double room = std::max(usual.deviation(), 1e-6 * std::abs(usual.mean()));
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (IsNan(value)) continue;
    sum += std::clamp(value, usual.low() - room, usual.high() + room);
    ++count;
  }
  if (count < kFewest || room == 0) return 0;
  const auto share = [&](double samples) { return std::min(usual.persistence() / samples, 1.0); };
  return (sum / count - reference) / (room * std::sqrt(share(count) + share(usual.count())));
}

}  // namespace solvent
