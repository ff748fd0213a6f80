#include "trainer/selection/scenarios/thinning.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace solvent {
namespace {

double KnownOrZero(double error) { return std::isnan(error) ? 0 : error; }

// Returns each row's place along the first principal component, which power iteration finds.
std::vector<double> PrincipalScores(Doubles errors, size_t width, size_t leading) {
  constexpr int kIterations = 30;
  const size_t rows = errors.size() / width;
  const auto at = [&](size_t row, size_t k) {
    return KnownOrZero(errors[(row + 1) * width - leading + k]);
  };
  std::vector<double> direction(leading);
  // Equal weights would miss two errors that always cancel.
  std::iota(direction.begin(), direction.end(), static_cast<double>(leading));
  std::vector<double> scores(rows);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const double length = std::sqrt(Dot(direction, direction));
    if (length == 0) break;
    for (size_t row = 0; row < rows; ++row) {
      scores[row] = 0;
      for (size_t k = 0; k < leading; ++k) scores[row] += at(row, k) * direction[k] / length;
    }
    const double mean =
        std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(rows);
    std::ranges::fill(direction, 0);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t k = 0; k < leading; ++k) direction[k] += (scores[row] - mean) * at(row, k);
    }
  }
  return scores;
}

std::vector<size_t> RisingOrder(Doubles values) {
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return values[i]; });
  return order;
}

// Cuts the sorted values into `count` equal ranges, and returns the mean of each. A value that
// straddles a cut counts on both sides in proportion.
std::vector<double> QuantileMeans(std::vector<double> values, size_t count) {
  std::ranges::sort(values);
  const size_t size = values.size();
  std::vector<double> means(count);
  // On a line of size * count steps, a value takes `count` of them and a range takes `size`.
  for (size_t step = 0; step < size * count;) {
    const size_t next = std::min((step / count + 1) * count, (step / size + 1) * size);
    means[step / size] +=
        values[step / count] * static_cast<double>(next - step) / static_cast<double>(size);
    step = next;
  }
  return means;
}

}  // namespace

std::vector<double> ThinErrors(Doubles errors, size_t width, size_t leading, size_t count) {
  const size_t rows = errors.size() / width;
  const std::vector<size_t> order = RisingOrder(PrincipalScores(errors, width, leading));
  std::vector<double> thinned(count * width);
  std::vector<double> taken(count);
  for (size_t k = 0; k < width; ++k) {
    std::vector<double> known;
    for (size_t row = 0; row < rows; ++row) {
      if (!std::isnan(errors[row * width + k])) known.push_back(errors[row * width + k]);
    }
    const std::vector<double> means = QuantileMeans(std::move(known), count);
    for (size_t s = 0; s < count; ++s)
      taken[s] = KnownOrZero(errors[order[(2 * s + 1) * rows / (2 * count)] * width + k]);
    const std::vector<size_t> ranks = RisingOrder(taken);
    for (size_t rank = 0; rank < count; ++rank) thinned[ranks[rank] * width + k] = means[rank];
  }
  return thinned;
}

}  // namespace solvent
