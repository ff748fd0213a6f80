#include "solver_worker/engines/rounder.h"

#include <algorithm>
#include <utility>

#include "solver_worker/engines/rounding.h"

namespace solvent {

Rounder::Rounder(const PreparedMilp& program)
    : program_(program),
      sides_(program.variables()),
      is_forced_(program.variables()),
      rooms_(program.row_upper) {
  for (int j = 0; j < program.variables(); ++j) {
    program.ForEachInColumn(j, [&](int row, double value) {
      rooms_[row] -= value * (value > 0 ? program.lower[j] : program.upper[j]);
    });
  }
}

bool Rounder::Settle(Doubles point) {
  std::vector<std::pair<double, int>> open;
  std::vector<std::pair<double, int>> shut_out;
  for (const int j : program_.integers) {
    if (!IsBinary(j) || sides_[j] > 0 || Fractionality(point[j]) <= kIntegerTolerance) continue;
    (sides_[j] == 0 ? open : shut_out).emplace_back(-(point[j] - program_.lower[j]) * BulkOf(j), j);
  }
  std::ranges::sort(open);
  std::ranges::sort(shut_out);
  bool has_changed = false;
  // The relaxation takes a variable that was shut out only if it has no other way.
  for (const auto& [rank, j] : shut_out) {
    has_changed = ForceIn(j);
    if (has_changed) break;
  }
  // A few at a time, so that the relaxation can make room for the rest.
  open.resize((open.size() + 7) / 8);
  for (const auto& [rank, j] : open) {
    if (Fits(j)) Move(j, 1);
  }
  for (const int j : program_.integers) {
    if (IsBinary(j) && sides_[j] <= 0) sides_[j] = Fits(j) ? 0 : -1;
  }
  return has_changed || !open.empty();
}

void Rounder::Move(int j, int direction) {
  sides_[j] = direction > 0 ? 1 : 0;
  program_.ForEachInColumn(
      j, [&](int row, double value) { rooms_[row] -= direction * std::max(value, 0.0); });
}

bool Rounder::ForceIn(int j) {
  std::vector<int> ousted;
  program_.ForEachInColumn(j, [&](int row, double needed) {
    ForEachEntry(program_.milp.matrix(), row, [&](int other, double value) {
      if (needed <= rooms_[row] + 1e-9 || value <= 0 || sides_[other] <= 0 || is_forced_[other])
        return;
      Move(other, -1);
      ousted.push_back(other);
    });
  });
  if (!Fits(j)) {
    for (const int other : ousted) Move(other, 1);
    return false;
  }
  Move(j, 1);
  is_forced_[j] = true;
  return true;
}

double Rounder::BulkOf(int j) const {
  double bulk = 1;
  program_.ForEachInColumn(j, [&](int row, double value) {
    if (value > 0) bulk += value / std::max(rooms_[row], value);
  });
  return bulk * bulk;
}

bool Rounder::Fits(int j) const {
  bool fits = true;
  program_.ForEachInColumn(j, [&](int row, double value) { fits &= value <= rooms_[row] + 1e-9; });
  return fits;
}

}  // namespace solvent
