#include "solver_worker/quadratic/convex_program.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/quadratic.h"
#include "solver_worker/search.h"

namespace solvent {
namespace {

using Entry = ConvexProgram::Entry;

// A stable counting sort.
void SortBy(int Entry::* key, int keys, std::vector<Entry>& entries) {
  std::vector<int> starts(keys + 1);
  for (const Entry& entry : entries) ++starts[entry.*key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> sorted(entries.size());
  for (const Entry& entry : entries) sorted[starts[entry.*key]++] = entry;
  entries = std::move(sorted);
}

std::vector<Entry> HessianOf(const v1::Milp& milp) {
  std::vector<Entry> terms;
  terms.reserve(milp.quadratic().values_size());
  const double sign = MinimizingSign(milp);
  ForEachProduct(milp, [&](int i, int j, double value) {
    terms.push_back({std::min(i, j), std::max(i, j), sign * (i == j ? 2 * value : value)});
  });
  SortBy(&Entry::row, VariableCount(milp), terms);
  SortBy(&Entry::column, VariableCount(milp), terms);
  size_t kept = 0;
  for (const Entry& term : terms) {
    if (kept > 0 && terms[kept - 1].row == term.row && terms[kept - 1].column == term.column) {
      terms[kept - 1].value += term.value;
    } else {
      terms[kept++] = term;
    }
  }
  terms.resize(kept);
  return terms;
}

// A power of two near magnitude^(-1 / root), or 1 for nothing.
double FactorFor(double magnitude, int root) {
  return magnitude > 0 ? std::ldexp(1.0, -std::ilogb(magnitude) / root) : 1;
}

}  // namespace

ConvexProgram::ConvexProgram(const v1::Milp& source, Doubles coefficients)
    : milp(source),
      hessian(HessianOf(source)),
      cost(coefficients.begin(), coefficients.end()),
      units_(cost.size(), 1),
      row_factors_(RowCount(source), 1) {
  for (double& one : cost) one *= MinimizingSign(milp);
  matrix.reserve(milp.matrix().values_size() + cost.size());
  for (int row = 0; row < RowCount(milp); ++row)
    ForEachEntry(milp.matrix(), row,
                 [&](int j, double value) { matrix.push_back({row, j, value}); });
  Equilibrate();
  for (int row = 0; row < RowCount(milp); ++row) {
    lower.push_back(AsBound(milp.row_lower(row)) * row_factors_[row]);
    upper.push_back(AsBound(milp.row_upper(row)) * row_factors_[row]);
  }
  for (int j = 0; j < variables(); ++j) {
    const double low = AsBound(milp.variable_lower(j));
    const double high = AsBound(milp.variable_upper(j));
    if (std::isinf(low) && std::isinf(high)) continue;
    matrix.push_back({constraints(), j, 1});
    bounded.push_back(j);
    lower.push_back(low / units_[j]);
    upper.push_back(high / units_[j]);
  }
  SortBy(&Entry::column, variables(), matrix);
}

// Ruiz's method: each pass takes the largest entry of each row and column of the KKT matrix halfway
// to 1.
void ConvexProgram::Equilibrate() {
  constexpr int kPasses = 4;
  const auto scale_objective = [&] {
    double largest = LargestMagnitude(cost);
    for (const Entry& entry : hessian) largest = std::max(largest, std::abs(entry.value));
    const double factor = FactorFor(largest, 1);
    for (Entry& entry : hessian) entry.value *= factor;
    for (double& one : cost) one *= factor;
    objective_factor_ *= factor;
  };
  scale_objective();
  for (int pass = 0; pass < kPasses; ++pass) {
    std::vector<double> columns(variables());
    std::vector<double> rows(row_factors_.size());
    const auto note = [](double value, double& largest) {
      largest = std::max(largest, std::abs(value));
    };
    for (const auto& [i, j, value] : hessian) {
      note(value, columns[i]);
      note(value, columns[j]);
    }
    for (const auto& [i, j, value] : matrix) {
      note(value, rows[i]);
      note(value, columns[j]);
    }
    for (size_t j = 0; j < columns.size(); ++j) {
      units_[j] *= columns[j] = FactorFor(columns[j], 2);
      cost[j] *= columns[j];
    }
    for (size_t i = 0; i < rows.size(); ++i) row_factors_[i] *= rows[i] = FactorFor(rows[i], 2);
    const auto is_one = [](double factor) { return factor == 1; };
    if (std::ranges::all_of(columns, is_one) && std::ranges::all_of(rows, is_one)) break;
    for (auto& [i, j, value] : hessian) value *= columns[i] * columns[j];
    for (auto& [i, j, value] : matrix) value *= rows[i] * columns[j];
  }
  scale_objective();
}

std::vector<double> ConvexProgram::HessianTimes(Doubles x) const {
  std::vector<double> product(x.size());
  for (const auto& [i, j, value] : hessian) {
    product[i] += value * x[j];
    if (i != j) product[j] += value * x[i];
  }
  return product;
}

std::vector<double> ConvexProgram::MatrixTimes(Doubles x) const {
  std::vector<double> product(constraints());
  for (const auto& [i, j, value] : matrix) product[i] += value * x[j];
  return product;
}

void ConvexProgram::Snap(PrimalDual& guess) const {
  for (int i = RowCount(milp); i < constraints(); ++i) {
    double& value = guess.x[bounded[i - RowCount(milp)]];
    if (guess.y[i] != 0) value = guess.y[i] > 0 ? upper[i] : lower[i];
    value = std::max(lower[i], std::min(value, upper[i]));
  }
}

bool ConvexProgram::IsOptimal(const PrimalDual& guess) const {
  // A sum whose own terms are all zero still has the rounding of the largest in the system.
  constexpr double kShareOfOwn = 1e-9;
  constexpr double kShareOfLargest = 1e-12;
  struct Sum {
    void Add(double term) {
      value += term;
      size += std::abs(term);
    }
    double value = 0;
    double size = 0;
  };
  const auto& [x, y] = guess;
  std::vector<Sum> slopes(variables());
  std::vector<Sum> activities(constraints());
  for (int j = 0; j < variables(); ++j) slopes[j].Add(cost[j]);
  for (const auto& [i, j, value] : hessian) {
    slopes[i].Add(value * x[j]);
    if (i != j) slopes[j].Add(value * x[i]);
  }
  for (const auto& [i, j, value] : matrix) {
    activities[i].Add(value * x[j]);
    slopes[j].Add(value * y[i]);
  }
  for (int i = 0; i < constraints(); ++i) {
    double& value = activities[i].value;
    if (y[i] != 0)
      value -= y[i] > 0 ? upper[i] : lower[i];
    else
      value -= std::max(lower[i], std::min(value, upper[i]));
  }
  // Far out along a direction of no curvature, terms that cancel would excuse any cost.
  const double steepest = std::max(LargestMagnitude(cost), LargestMagnitude(HessianTimes(x)));
  for (Sum& slope : slopes) slope.size = std::min(slope.size, 100 * std::max(steepest, 1e-3));
  const auto vanish = [&](const std::vector<Sum>& sums) {
    double largest = 1e-3;
    for (const Sum& sum : sums) largest = std::max(largest, sum.size);
    return std::isfinite(largest) && std::ranges::all_of(sums, [&](const Sum& sum) {
             return std::abs(sum.value) <= kShareOfOwn * sum.size + kShareOfLargest * largest;
           });
  };
  return vanish(slopes) && vanish(activities) && IsFeasible(milp, PointOf(guess), /*relax=*/true);
}

std::vector<double> ConvexProgram::PointOf(const PrimalDual& guess) const {
  std::vector<double> point = guess.x;
  // Adding zero turns -0 into 0.
  for (size_t j = 0; j < point.size(); ++j) point[j] = point[j] * units_[j] + 0.0;
  return point;
}

std::vector<double> ConvexProgram::DualsOf(const PrimalDual& guess) const {
  std::vector<double> duals = row_factors_;
  for (size_t i = 0; i < duals.size(); ++i)
    duals[i] *= -MinimizingSign(milp) * guess.y[i] / objective_factor_;
  return duals;
}

}  // namespace solvent
