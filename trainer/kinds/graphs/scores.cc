#include "trainer/kinds/graphs/scores.h"

#include <algorithm>
#include <cmath>

namespace solvent {

std::optional<double> RelativeError(Doubles values, Doubles optima) {
  const auto count = static_cast<double>(std::ssize(optima) - std::ranges::count(optima, 0));
  if (count == 0) return std::nullopt;
  double error = 0;
  for (size_t i = 0; i < optima.size(); ++i) {
    if (optima[i] != 0) error += std::abs(values[i] / optima[i] - 1) / count;
  }
  return error;
}

double MeanShare(Doubles sizes, Doubles references) {
  double sum = 0;
  for (size_t i = 0; i < sizes.size(); ++i) sum += sizes[i] / std::max(1.0, references[i]);
  return sum / static_cast<double>(sizes.size());
}

}  // namespace solvent
