#include "trainer/samples/straight_line.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

namespace solvent {
namespace {

// Rounding may explain a scatter of at most this share of a column's range. Under a coarser one, a
// good forecast could not be told from the truth.
constexpr double kWidestScatter = 0.05;

// Returns the rows of the least and the greatest x, among those in which y has a number too.
std::pair<size_t, size_t> ExtremeRows(Doubles x, Doubles y) {
  std::optional<std::pair<size_t, size_t>> rows;
  for (size_t row = 0; row < x.size(); ++row) {
    if (std::isnan(x[row]) || std::isnan(y[row])) continue;
    if (!rows) rows.emplace(row, row);
    if (x[row] < x[rows->first]) rows->first = row;
    if (x[row] > x[rows->second]) rows->second = row;
  }
  return rows.value_or(std::pair<size_t, size_t>());
}

// The step to which a column's numbers seem to be rounded, by decimal places or by significant
// digits. It is never finer than single precision, through which they may have passed.
double RoundingStep(Doubles numbers) {
  constexpr int kMostDigits = 7;
  int digits = 1;
  double largest = 0;
  for (const double number : numbers) {
    if (std::isnan(number)) continue;
    largest = std::max(largest, std::abs(number));
    if (digits >= kMostDigits) continue;
    std::array<char, 32> text{};
    const auto magnitude = static_cast<float>(std::abs(number));
    std::to_chars(text.begin(), text.end(), magnitude, std::chars_format::scientific);
    // The shortest text that gives the number back is such as 1.037e+01, or 1e+01.
    digits = std::max(digits, static_cast<int>(std::ranges::find(text, 'e') - text.begin()) - 1);
  }
  return std::pow(10, std::floor(std::log10(largest)) + 1 - std::min(digits, kMostDigits));
}

// The narrowest strip of some slope that holds all the points. Its width is measured along y.
struct Strip {
  double slope;
  double middle;
  double width;
};

Strip StripOf(Doubles x, Doubles y, double slope) {
  double least = kInfinity;
  double greatest = -kInfinity;
  for (size_t row = 0; row < x.size(); ++row) {
    const double residual = y[row] - slope * x[row];
    if (std::isnan(residual)) continue;
    least = std::min(least, residual);
    greatest = std::max(greatest, residual);
  }
  return {slope, (least + greatest) / 2, greatest - least};
}

// The width is convex in the slope, so a ternary search around a fair guess finds its least.
Strip NarrowestStrip(Doubles x, Doubles y, double guess) {
  constexpr int kSteps = 60;
  double from = guess * (1 - 2 * kWidestScatter);
  double to = guess * (1 + 2 * kWidestScatter);
  for (int step = 0; step < kSteps; ++step) {
    const double third = (to - from) / 3;
    if (StripOf(x, y, from + third).width < StripOf(x, y, to - third).width) {
      to -= third;
    } else {
      from += third;
    }
  }
  return std::ranges::min(StripOf(x, y, guess), StripOf(x, y, from), {}, &Strip::width);
}

// Counts the levels of y that are over `blur` apart, and the orders in which they could have come.
// A stretch of rows on one level counts once, since two columns that seldom change may well change
// together.
void WeighEvidence(Doubles x, Doubles y, double blur, StraightLine& line) {
  std::vector<double> stretches;
  for (size_t row = 0; row < x.size(); ++row) {
    if (std::isnan(x[row]) || std::isnan(y[row])) continue;
    if (stretches.empty() || std::abs(y[row] - stretches.back()) > blur)
      stretches.push_back(y[row]);
  }
  std::ranges::sort(stretches);
  size_t level_start = 0;
  line.levels = 1;
  for (size_t i = 1; i < stretches.size(); ++i) {
    if (stretches[i] - stretches[level_start] > blur) {
      level_start = i;
      ++line.levels;
    }
    line.log_chance +=
        std::log(static_cast<double>(i - level_start + 1) / static_cast<double>(i + 1));
  }
}

}  // namespace

LineFinder::LineFinder(Doubles feature) : feature_(feature) {
  std::tie(lowest_, highest_) = ExtremeRows(feature, feature);
}

std::optional<StraightLine> LineFinder::Find(Doubles cost) const {
  const Doubles x = feature_;
  const Doubles y = cost;
  if (lowest_ == highest_) return std::nullopt;
  const auto [low, high] = std::isnan(y[lowest_]) || std::isnan(y[highest_])
                               ? ExtremeRows(x, y)
                               : std::pair(lowest_, highest_);
  if (low == high || y[low] == y[high]) return std::nullopt;
  // Nearly every pair of columns leaves this loop in its first rows.
  const double widest = kWidestScatter * std::abs(y[high] - y[low]);
  const double guess = (y[high] - y[low]) / (x[high] - x[low]);
  for (size_t row = 0; row < x.size(); ++row) {
    if (std::abs(y[row] - y[low] - guess * (x[row] - x[low])) > widest) return std::nullopt;
  }

  // Rounding stays short of the two steps together. Whole numbers that are each 1 apart reach them.
  const double steps = RoundingStep(y) + std::abs(guess) * RoundingStep(x);
  if (StripOf(x, y, guess).width > 2 * steps) return std::nullopt;
  const Strip strip = NarrowestStrip(x, y, guess);
  if (!(strip.width < 0.99 * steps)) return std::nullopt;
  StraightLine line{.slope = 1 / strip.slope, .intercept = -strip.middle / strip.slope};
  // The intercept is only shown to people, and a speck of rounding there would puzzle them.
  const double noise = 2 * strip.width + 1e-7 * std::max(std::abs(y[low]), std::abs(y[high]));
  if (std::abs(strip.middle) <= noise) line.intercept = 0;
  WeighEvidence(x, y, noise, line);
  return line.levels > 1 ? std::optional(line) : std::nullopt;
}

}  // namespace solvent
