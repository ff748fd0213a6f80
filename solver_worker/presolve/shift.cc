#include "solver_worker/presolve/shift.h"

#include <algorithm>
#include <cmath>

#include "solver_worker/numerics/exact_sum.h"

namespace solvent {
namespace {

constexpr double kNearestShifted = 1e3;
constexpr double kNearestGuess = 1e4;

// A side less what the origin uses of it. Decimals are stored a little off, and a large origin
// magnifies that, so the side gives way by as much in the direction `outward`.
double ShiftedSide(const PreparedMilp& program, int row, double side, double outward,
                   Doubles origin) {
  if (std::isinf(side)) return side;
  ExactSum shifted;
  shifted.Add(side);
  double inexact = 0;
  ForEachEntry(program.milp.matrix(), row, [&](int j, double value) {
    shifted.AddProduct(-value, origin[j]);
    if (!IsWhole(value) || !IsWhole(side)) inexact += std::abs(value * origin[j]);
  });
  return shifted.value() + outward * kRoundingError * inexact;
}

}  // namespace

std::optional<ShiftedMilp> ShiftIntegers(const PreparedMilp& program, Doubles coefficients,
                                         Doubles guess) {
  if (program.strain.largest_integer < kNearestShifted || program.infeasible) return std::nullopt;
  std::vector<double> origin(program.variables());
  for (const int j : program.integers) {
    const double nearest = std::clamp(0.0, program.lower[j], program.upper[j]);
    if (std::abs(nearest) >= kNearestShifted) origin[j] = nearest;
    if (!guess.empty() && std::abs(guess[j] - origin[j]) >= kNearestGuess)
      origin[j] = std::rint(guess[j]);
  }
  if (std::ranges::count(origin, 0) == std::ssize(origin)) return std::nullopt;
  v1::Milp milp = program.milp;
  for (const int j : program.integers) {
    milp.set_variable_lower(j, program.lower[j] - origin[j]);
    milp.set_variable_upper(j, program.upper[j] - origin[j]);
  }
  for (int row = 0; row < program.rows(); ++row) {
    milp.set_row_lower(row, ShiftedSide(program, row, program.row_lower[row], -1, origin));
    milp.set_row_upper(row, ShiftedSide(program, row, program.row_upper[row], 1, origin));
  }
  milp.set_objective_constant(milp.objective_constant() + Dot(coefficients, origin));
  return ShiftedMilp{std::move(milp), std::move(origin)};
}

}  // namespace solvent
