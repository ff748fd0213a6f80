#include "common/milp.h"

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "absl/strings/str_cat.h"

namespace solvent {
namespace {

bool InRange(double lower, double value, double upper, double magnitude) {
  const double slack = 1e-6 + 1e-9 * magnitude;
  const double lowest = lower <= -kInfiniteBound ? -DBL_MAX : lower - slack;
  const double highest = upper >= kInfiniteBound ? DBL_MAX : upper + slack;
  return std::isfinite(value) && value >= lowest && value <= highest;
}

// The size of the terms that a row's tolerance grows with. An integer's term is exact but for
// rounding: if it counted in full, a row with terms of 1e9 could be missed by a whole unit. A row
// of whole numbers has not even that error.
double InexactMagnitude(const v1::Milp& milp, int row, Doubles point) {
  constexpr double kShareOfIntegerTerms = 1e-6;
  double of_integers = 0;
  double of_others = 0;
  bool whole = true;
  ForEachEntry(milp.matrix(), row, [&](int j, double value) {
    const bool is_integer = milp.integer(j) && point[j] == std::rint(point[j]);
    (is_integer ? of_integers : of_others) += std::abs(value * point[j]);
    whole &= value == std::rint(value);
  });
  if (whole && of_others == 0 && of_integers < 0x1p53) return 0;
  return of_others + kShareOfIntegerTerms * of_integers;
}

}  // namespace

void AppendRow(std::span<const Term> terms, v1::SparseMatrix& matrix) {
  if (matrix.row_starts().empty()) matrix.add_row_starts(0);
  for (const Term& term : terms) {
    matrix.add_columns(term.column);
    matrix.add_values(term.value);
  }
  matrix.add_row_starts(matrix.columns_size());
}

void AddConstraint(double lower, std::span<const Term> terms, double upper, v1::Milp& milp) {
  milp.add_row_lower(lower);
  milp.add_row_upper(upper);
  AppendRow(terms, *milp.mutable_matrix());
}

int AddVariable(double lower, double upper, bool integer, double objective, v1::Milp& milp) {
  milp.add_variable_lower(lower);
  milp.add_variable_upper(upper);
  milp.add_integer(integer);
  milp.add_objective(objective);
  return VariableCount(milp) - 1;
}

std::string VariableName(const v1::Milp& milp, int variable) {
  return variable < milp.variable_names_size() ? milp.variable_names(variable)
                                               : absl::StrCat("x", variable);
}

double Dot(Doubles a, Doubles b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

bool IsFeasible(const v1::Milp& milp, Doubles point, bool relax) {
  if (point.size() != VariableCount(milp)) return false;
  const Doubles lower = View(milp.variable_lower());
  const Doubles upper = View(milp.variable_upper());
  const bool* integer = milp.integer().data();
  // Counted, since a loop without an early exit is vectorized.
  std::int64_t outside = 0;
  for (size_t j = 0; j < point.size(); ++j)
    outside += InRange(lower[j], point[j], upper[j], 0) ? 0 : 1;
  if (outside > 0 || milp.has_oracle()) return outside == 0;
  for (size_t j = 0; j < point.size() && !relax; ++j) {
    if (integer[j] && point[j] != std::rint(point[j])) return false;
  }
  return MeetsRows(milp, point);
}

bool MeetsRows(const v1::Milp& milp, Doubles point) {
  for (int row = 0; row < RowCount(milp); ++row) {
    double activity = 0;
    ForEachEntry(milp.matrix(), row,
                 [&](int column, double value) { activity += value * point[column]; });
    const double lower = milp.row_lower(row);
    const double upper = milp.row_upper(row);
    if (!InRange(lower, activity, upper, 0) &&
        !InRange(lower, activity, upper, InexactMagnitude(milp, row, point))) {
      return false;
    }
  }
  return true;
}

}  // namespace solvent
