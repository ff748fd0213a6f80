#include "solver_worker/prepared_milp.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace solvent {
namespace {

constexpr double kSlack = 1e-9;
constexpr double kLargestUnscaledEntry = 1e4;
constexpr double kSmallestUnscaledRow = 1e-2;

std::vector<double> WithInfinities(Doubles bounds) {
  std::vector<double> result(bounds.begin(), bounds.end());
  for (double& bound : result) bound = AsBound(bound);
  return result;
}

void Transpose(PreparedMilp& p) {
  const v1::SparseMatrix& matrix = p.milp.matrix();
  p.column_starts.assign(p.variables() + 1, 0);
  for (int entry = 0; entry < matrix.columns_size(); ++entry) {
    if (matrix.values(entry) != 0) ++p.column_starts[matrix.columns(entry) + 1];
  }
  std::partial_sum(p.column_starts.begin(), p.column_starts.end(), p.column_starts.begin());
  p.entry_rows.resize(p.column_starts.back());
  p.entry_values.resize(p.column_starts.back());
  std::vector<int> next = p.column_starts;
  for (int row = 0; row < p.rows(); ++row) {
    double largest = 0;
    ForEachEntry(matrix, row, [&](int column, double value) {
      if (value == 0) return;
      p.entry_rows[next[column]] = row;
      p.entry_values[next[column]++] = value;
      largest = std::max(largest, std::abs(value));
    });
    if (largest > kLargestUnscaledEntry || (largest > 0 && largest < kSmallestUnscaledRow)) {
      p.well_scaled = false;
    }
  }
}

// Bounds the variables of sign * row <= limit that have no bound in the direction that it limits.
// Boxed variables let the dual simplex start at once, whatever the signs of the costs.
void ImplyBounds(int row, double sign, double limit, PreparedMilp& p) {
  if (std::isinf(limit)) return;
  double room = limit;
  ForEachEntry(p.milp.matrix(), row, [&](int j, double value) {
    if (value != 0) room -= sign * value * (sign * value > 0 ? p.lower[j] : p.upper[j]);
  });
  if (!(room >= 0 && room < kInfinity)) return;
  ForEachEntry(p.milp.matrix(), row, [&](int j, double value) {
    if (value == 0) return;
    const bool rises = sign * value > 0;
    double& far = rises ? p.upper[j] : p.lower[j];
    if (!std::isinf(far)) return;
    const double implied = (rises ? p.lower[j] : p.upper[j]) + room / (sign * value);
    if (std::abs(implied) <= kLargestImpliedBound) far = implied;
  });
}

// A row of whole multiples of integer variables takes only multiples of their common divisor.
// Branching alone never finds that out: 2x - 2y = 1 would run for ever.
void RoundToCommonDivisor(int row, PreparedMilp& p) {
  std::int64_t divisor = 0;
  const v1::SparseMatrix& matrix = p.milp.matrix();
  for (int entry = matrix.row_starts(row); entry < matrix.row_starts(row + 1); ++entry) {
    const double value = matrix.values(entry);
    if (value == 0) continue;
    if (p.relax || !p.milp.integer(matrix.columns(entry)) || value != std::rint(value)) return;
    if (divisor != 1) divisor = std::gcd(divisor, static_cast<std::int64_t>(value));
  }
  if (divisor == 0) {
    p.infeasible |= p.row_lower[row] > kSlack || p.row_upper[row] < -kSlack;
    return;
  }
  const auto step = static_cast<double>(divisor);
  p.row_lower[row] = step * std::ceil((p.row_lower[row] - kSlack) / step);
  p.row_upper[row] = step * std::floor((p.row_upper[row] + kSlack) / step);
}

std::optional<KnapsackRow> FindKnapsackRow(const PreparedMilp& p) {
  if (p.rows() != 1 || std::isinf(p.row_lower[0]) == std::isinf(p.row_upper[0]))
    return std::nullopt;
  if (!p.integers.empty() && p.integers.size() != p.variables()) return std::nullopt;
  const double sign = std::isinf(p.row_lower[0]) ? 1 : -1;
  KnapsackRow row{p.lower, sign > 0 ? p.row_upper[0] : -p.row_lower[0]};
  row.weighted.reserve(p.variables());
  for (int j = 0; j < p.variables(); ++j) {
    const bool fixed = p.lower[j] == p.upper[j];
    if (!fixed && (p.lower[j] != 0 || p.upper[j] != 1)) return std::nullopt;
    double weight = 0;
    p.ForEachInColumn(j, [&](int, double value) { weight = sign * value; });
    row.lightest_point[j] = weight < 0 ? p.upper[j] : p.lower[j];
    row.capacity -= weight * row.lightest_point[j];
    if (fixed) continue;
    if (weight == 0) {
      row.weightless.push_back(j);
    } else {
      row.weighted.push_back({j, std::abs(weight), std::copysign(1.0, weight)});
    }
  }
  return row;
}

bool AnyCrossed(const std::vector<double>& lower, const std::vector<double>& upper) {
  return !std::ranges::equal(lower, upper, std::less_equal());
}

}  // namespace

PreparedMilp::PreparedMilp(const v1::Milp& milp, bool relax)
    : milp(milp),
      relax(relax),
      lower(WithInfinities(View(milp.variable_lower()))),
      upper(WithInfinities(View(milp.variable_upper()))),
      row_lower(WithInfinities(View(milp.row_lower()))),
      row_upper(WithInfinities(View(milp.row_upper()))) {
  Transpose(*this);
  const auto is_infinite = [](double bound) { return std::isinf(bound); };
  const bool open =
      std::ranges::any_of(lower, is_infinite) || std::ranges::any_of(upper, is_infinite);
  for (int row = 0; row < rows(); ++row) {
    RoundToCommonDivisor(row, *this);
    if (!open) continue;
    ImplyBounds(row, 1, row_upper[row], *this);
    ImplyBounds(row, -1, -row_lower[row], *this);
  }
  integers.reserve(variables());
  for (int j = 0; j < variables() && !relax; ++j) {
    if (!milp.integer(j)) continue;
    integers.push_back(j);
    lower[j] = std::ceil(lower[j] - kSlack);
    upper[j] = std::floor(upper[j] + kSlack);
  }
  infeasible |= AnyCrossed(lower, upper) || AnyCrossed(row_lower, row_upper);
  knapsack_row = FindKnapsackRow(*this);
  if (!relax && !knapsack_row && !(integers.empty() && well_scaled)) strain = MeasureStrain(*this);
}

bool PreparedMilp::BoundsLimit(Doubles cost) const {
  for (int j = 0; j < variables(); ++j) {
    if (cost[j] != 0 && std::isinf(cost[j] > 0 ? lower[j] : upper[j])) return false;
  }
  return true;
}

}  // namespace solvent
