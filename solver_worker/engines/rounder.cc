#include "solver_worker/engines/rounder.h"

#include <algorithm>
#include <utility>

#include "solver_worker/engines/rounding.h"

namespace solvent {

Rounder::Rounder(const PreparedMilp& program)
    : program_(program), sides_(program.variables()), rooms_(program.row_upper) {
  for (int j = 0; j < program.variables(); ++j) {
    program.ForEachInColumn(j, [&](int row, double value) {
      rooms_[row] -= value * (value > 0 ? program.lower[j] : program.upper[j]);
    });
  }
}

bool Rounder::Settle(Doubles point) {
  std::vector<std::pair<double, int>> fractional;
  for (const int j : program_.integers) {
    if (IsOpen(j) && Fractionality(point[j]) > kIntegerTolerance)
      fractional.emplace_back(program_.upper[j] - point[j], j);
  }
  std::ranges::sort(fractional);
  // A few at a time, so that the relaxation can make room for the rest.
  fractional.resize((fractional.size() + 7) / 8);
  for (const auto& [distance, j] : fractional) {
    if (!Fits(j)) continue;
    sides_[j] = 1;
    program_.ForEachInColumn(j,
                             [&](int row, double value) { rooms_[row] -= std::max(value, 0.0); });
  }
  for (const int j : program_.integers) {
    if (IsOpen(j) && !Fits(j)) sides_[j] = -1;
  }
  return !fractional.empty();
}

bool Rounder::Fits(int j) const {
  bool fits = true;
  program_.ForEachInColumn(j, [&](int row, double value) { fits &= value <= rooms_[row] + 1e-9; });
  return fits;
}

}  // namespace solvent
