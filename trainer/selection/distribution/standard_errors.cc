#include "trainer/selection/distribution/standard_errors.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "trainer/selection/distribution/thinning.h"

namespace solvent {
namespace {

// Fewer errors than this say too little of a distribution's tails.
constexpr size_t kFewestOwnErrors = 30;

struct ErrorColumn {
  // The known errors, rising, and their mean size.
  std::vector<double*> errors;
  double size = 0;
};

ErrorColumn ColumnOf(Predictions& errors, size_t index) {
  ErrorColumn column;
  for (size_t at = index; at < errors.costs.size(); at += errors.width) {
    if (std::isnan(errors.costs[at])) continue;
    column.errors.push_back(&errors.costs[at]);
    column.size += std::abs(errors.costs[at]);
  }
  std::ranges::stable_sort(column.errors, {}, [](const double* error) { return *error; });
  column.size /= std::max(static_cast<double>(column.errors.size()), 1.0);
  return column;
}

void PoolColumns(std::span<const ErrorColumn> columns) {
  // An error with this many beyond it is moved halfway.
  constexpr double kHalfway = 8;
  std::vector<double> all;
  for (const ErrorColumn& column : columns) {
    for (const double* error : column.errors) all.push_back(*error / column.size);
  }
  const Marginal pooled(std::move(all));
  for (const ErrorColumn& column : columns) {
    const auto count = static_cast<double>(column.errors.size());
    std::vector<double> moved;
    moved.reserve(column.errors.size());
    for (const double* error : column.errors) {
      const auto below = static_cast<double>(moved.size());
      const double beyond = std::min(below + 1, count - below);
      moved.push_back(
          std::lerp(*error, column.size * pooled.MeanBetween(below / count, (below + 1) / count),
                    kHalfway / (kHalfway + beyond)));
    }
    std::ranges::sort(moved);
    for (size_t rank = 0; rank < moved.size(); ++rank) *column.errors[rank] = moved[rank];
  }
}

}  // namespace

Predictions StandardErrors(const Dataset& data, std::span<const int> samples,
                           const Predictions& locations, const Predictions& spreads) {
  Predictions errors{locations.width};
  errors.costs.reserve(samples.size() * errors.width);
  for (size_t row = 0; row < samples.size(); ++row) {
    for (size_t k = 0; k < errors.width; ++k) {
      const double error = data.Costs(samples[row])[k] - locations[row][k];
      errors.costs.push_back(data.Has(samples[row], k) ? error / spreads[row][k] : std::nan(""));
    }
  }
  return errors;
}

void SetColumns(const Dataset& data, std::span<const int> samples, v1::Distribution& distribution) {
  // Costs that share a column move as one, so where many do there have to be many such columns.
  constexpr int kFewShared = 8;
  constexpr int kManyShared = 64;
  std::vector<bool> has_own(data.cost_count(), true);
  for (int k = 0; k < data.cost_count() && data.features_per_cost; ++k) {
    const size_t count =
        std::ranges::count_if(samples, [&](int sample) { return data.Has(sample, k); });
    has_own[k] = count >= std::min(kFewestOwnErrors, samples.size());
  }
  if (data.features_per_cost) {
    distribution.set_shared_columns(std::ranges::count(has_own, false) > kFewShared ? kManyShared
                                                                                    : kFewShared);
  }
  int next = distribution.shared_columns();
  for (int k = 0; k < data.cost_count(); ++k) {
    distribution.add_columns(
        has_own[k] ? next++ : SharedColumnOf(data.cost_names[k], distribution.shared_columns()));
  }
  distribution.set_column_count(next);
}

std::vector<bool> ColumnsOfEntries(const v1::Distribution& distribution, int entries) {
  std::vector<bool> of_entries(distribution.column_count(), entries > 0);
  for (const int column :
       std::span(distribution.columns()).first(distribution.columns_size() - entries)) {
    if (column >= distribution.shared_columns()) of_entries[column] = false;
  }
  return of_entries;
}

Predictions ByColumn(const Predictions& errors, const v1::Distribution& distribution, int entries) {
  const size_t rows = errors.costs.size() / errors.width;
  const size_t width = distribution.column_count();
  Predictions columns{width, std::vector<double>(rows * width, std::nan(""))};
  std::vector<double> lenders;
  for (size_t row = 0; row < rows; ++row) {
    for (int k = 0; k < errors.width; ++k)
      columns.costs[row * width + distribution.columns(k)] = errors[row][k];
    lenders.clear();
    std::ranges::remove_copy_if(errors[row].last(entries > 0 ? entries : errors.width),
                                std::back_inserter(lenders),
                                [](double error) { return std::isnan(error); });
    for (size_t column = 0; column < distribution.shared_columns() && !lenders.empty(); ++column)
      columns.costs[row * width + column] = lenders[(row + column) % lenders.size()];
  }
  return columns;
}

void ShrinkBiases(Predictions& errors) {
  // A mean of this many standard errors is halved. Neighbouring errors share a fit, so they say
  // less than as many independent ones.
  constexpr double kHalfway = 2.5;
  for (size_t index = 0; index < errors.width; ++index) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (size_t at = index; at < errors.costs.size(); at += errors.width) {
      if (std::isnan(errors.costs[at])) continue;
      ++count;
      sum += errors.costs[at];
      squares += errors.costs[at] * errors.costs[at];
    }
    if (sum == 0) continue;
    const double mean = sum / count;
    const double noise = kHalfway * kHalfway * std::max(squares / count - mean * mean, 0.0) / count;
    for (size_t at = index; at < errors.costs.size(); at += errors.width)
      errors.costs[at] -= mean * noise / (noise + mean * mean);
  }
}

void PoolTails(const std::vector<bool>& kinds, Predictions& errors) {
  constexpr size_t kFewestColumns = 4;
  for (const bool kind : {false, true}) {
    std::vector<ErrorColumn> columns;
    for (size_t index = 0; index < errors.width; ++index) {
      if (kinds[index] != kind) continue;
      if (ErrorColumn column = ColumnOf(errors, index); column.size > 0)
        columns.push_back(std::move(column));
    }
    if (columns.size() >= kFewestColumns) PoolColumns(columns);
  }
}

}  // namespace solvent
