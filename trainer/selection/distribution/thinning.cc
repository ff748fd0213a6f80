#include "trainer/selection/distribution/thinning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "trainer/evaluation/quantiles.h"

namespace solvent {
namespace {

double KnownOrZero(double error) { return std::isnan(error) ? 0 : error; }

std::vector<double> KnownIn(const Predictions& table, size_t column) {
  std::vector<double> known;
  for (size_t at = column; at < table.costs.size(); at += table.width) {
    if (!std::isnan(table.costs[at])) known.push_back(table.costs[at]);
  }
  return known;
}

// Returns each row's place along the first principal component, which power iteration finds.
std::vector<double> PrincipalScores(const Predictions& errors, std::span<const int> columns) {
  constexpr int kIterations = 20;
  Predictions own{columns.size()};
  for (size_t first = 0; first < errors.costs.size(); first += errors.width) {
    for (const int column : columns) own.costs.push_back(KnownOrZero(errors.costs[first + column]));
  }
  std::vector<double> direction(columns.size());
  // Equal weights would miss two errors that always cancel.
  std::iota(direction.begin(), direction.end(), static_cast<double>(columns.size()));
  std::vector<double> scores(errors.costs.size() / errors.width);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const double length = std::sqrt(Dot(direction, direction));
    if (length == 0) break;
    for (size_t row = 0; row < scores.size(); ++row)
      scores[row] = Dot(own[row], direction) / length;
    const double mean =
        std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size());
    std::ranges::fill(direction, 0);
    for (size_t row = 0; row < scores.size(); ++row) {
      for (size_t k = 0; k < columns.size(); ++k)
        direction[k] += (scores[row] - mean) * own[row][k];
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

// Returns the row in the middle of each chance's range.
std::vector<size_t> RowsAlong(Doubles scores, Doubles chances) {
  const std::vector<size_t> order = RisingOrder(scores);
  std::vector<size_t> rows;
  rows.reserve(chances.size());
  double below = 0;
  for (const double chance : chances) {
    const auto place =
        static_cast<size_t>((below + chance / 2) * static_cast<double>(order.size()));
    rows.push_back(order[std::min(place, order.size() - 1)]);
    below += chance;
  }
  return rows;
}

}  // namespace

Marginal::Marginal(std::vector<double> values) : values_(std::move(values)) {
  if (values_.empty()) values_.push_back(0);
  std::ranges::sort(values_);
  sums_.resize(values_.size());
  std::exclusive_scan(values_.begin(), values_.end(), sums_.begin(), 0.0);
}

Marginal::Marginal(const Predictions& table, size_t column) : Marginal(KnownIn(table, column)) {}

double Marginal::SumUpTo(double level) const {
  const double place = level * static_cast<double>(values_.size());
  const size_t whole = std::min(static_cast<size_t>(place), values_.size() - 1);
  return sums_[whole] + (place - static_cast<double>(whole)) * values_[whole];
}

double Marginal::MeanBetween(double low, double high) const {
  return (SumUpTo(high) - SumUpTo(low)) / ((high - low) * static_cast<double>(values_.size()));
}

double Marginal::Quantile(double level) const { return QuantileOf(values_, level); }

void ThinErrors(const Predictions& errors, std::span<const int> columns, Doubles chances,
                Predictions& thinned) {
  // A column by itself needs no rows, and its scenarios rise.
  const std::vector<size_t> rows = columns.size() > 1
                                       ? RowsAlong(PrincipalScores(errors, columns), chances)
                                       : std::vector<size_t>();
  std::vector<double> taken(chances.size());
  for (const int column : columns) {
    for (size_t s = 0; s < rows.size(); ++s) taken[s] = KnownOrZero(errors[rows[s]][column]);
    const Marginal marginal(errors, column);
    double below = 0;
    for (const size_t s : RisingOrder(taken)) {
      thinned.costs[s * thinned.width + column] = marginal.MeanBetween(below, below + chances[s]);
      below += chances[s];
    }
  }
}

}  // namespace solvent
