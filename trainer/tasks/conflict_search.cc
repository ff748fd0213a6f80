#include "trainer/tasks/conflict_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "Highs.h"
#include "absl/time/clock.h"
#include "common/milp.h"
#include "trainer/tasks/highs_program.h"

namespace solvent {
namespace {

constexpr absl::Duration kBudget = absl::Seconds(2);

// A conflict within one variable or one row, which needs no solve.
std::optional<Conflict> FindPlainConflict(const v1::Milp& milp) {
  for (int j = 0; j < VariableCount(milp); ++j) {
    const double lower = milp.variable_lower(j);
    const double upper = milp.variable_upper(j);
    if (lower > upper || (milp.integer(j) && std::ceil(lower - 1e-6) > upper + 1e-6))
      return Conflict{.lower_bounds = {j}, .upper_bounds = {j}, .needs_integers = lower <= upper};
  }
  for (int row = 0; row < RowCount(milp); ++row) {
    const bool is_empty = milp.matrix().row_starts(row) == milp.matrix().row_starts(row + 1);
    if (milp.row_lower(row) > milp.row_upper(row) ||
        (is_empty && (milp.row_lower(row) > 0 || milp.row_upper(row) < 0)))
      return Conflict{.rows = {row}};
  }
  return std::nullopt;
}

class Search {
 public:
  explicit Search(const v1::Milp& milp) : milp_(milp) { PassConstraints(milp, highs_); }

  std::optional<Conflict> Run() {
    // Only the simplex method on the whole program leaves a proof.
    highs_.setOptionValue("presolve", "off");
    highs_.setOptionValue("time_limit", absl::ToDoubleSeconds(kBudget));
    highs_.run();
    if (FoundInfeasible(highs_)) return ReadProof();
    if (std::ranges::count(milp_.integer(), true) == 0) return std::nullopt;
    highs_.setOptionValue("presolve", "on");
    for (int j = 0; j < VariableCount(milp_); ++j) {
      if (milp_.integer(j)) highs_.changeColIntegrality(j, HighsVarType::kInteger);
    }
    if (!IsInfeasible()) return std::nullopt;
    std::vector<int> rows(RowCount(milp_));
    std::iota(rows.begin(), rows.end(), 0);
    Conflict conflict{.needs_integers = true};
    KeepNeededRows(rows, conflict.rows);
    return conflict;
  }

 private:
  bool IsInfeasible() {
    return absl::Now() < deadline_ &&
           RunUntil(deadline_, highs_, [&] { return FoundInfeasible(highs_) ? 1 : 0; }) == 1;
  }

  // The dual ray weighs some rows into one that no point within the bounds can meet. A positive
  // weight is on a row's lower side, so the sum falls short even where each variable is at the
  // bound that raises it.
  std::optional<Conflict> ReadProof() {
    constexpr double kDust = 1e-9;
    bool has_ray = false;
    std::vector<double> ray(RowCount(milp_));
    highs_.getDualRay(has_ray, ray.data());
    if (!has_ray) return std::nullopt;
    double largest = 0;
    for (const double weight : ray) largest = std::max(largest, std::abs(weight));
    Conflict conflict;
    std::vector<double> sums(VariableCount(milp_));
    std::vector<double> sizes(VariableCount(milp_));
    for (int row = 0; row < RowCount(milp_); ++row) {
      if (std::abs(ray[row]) <= 1e-12 * largest) continue;
      conflict.rows.push_back(row);
      ForEachEntry(milp_.matrix(), row, [&](int j, double value) {
        sums[j] += ray[row] * value;
        sizes[j] += std::abs(ray[row] * value);
      });
    }
    for (int j = 0; j < VariableCount(milp_); ++j) {
      if (sums[j] > kDust * sizes[j]) conflict.upper_bounds.push_back(j);
      if (sums[j] < -kDust * sizes[j]) conflict.lower_bounds.push_back(j);
    }
    return conflict;
  }

  // Drops the rows if the program stays infeasible without them, and otherwise tries each half.
  void KeepNeededRows(std::span<const int> rows, std::vector<int>& needed) {
    if (absl::Now() < deadline_) {
      for (const int row : rows) highs_.changeRowBounds(row, -kHighsInf, kHighsInf);
      if (IsInfeasible()) return;
      for (const int row : rows)
        highs_.changeRowBounds(row, milp_.row_lower(row), milp_.row_upper(row));
    }
    if (rows.size() <= 1) {
      needed.insert(needed.end(), rows.begin(), rows.end());
      return;
    }
    KeepNeededRows(rows.first(rows.size() / 2), needed);
    KeepNeededRows(rows.subspan(rows.size() / 2), needed);
  }

  const v1::Milp& milp_;
  const absl::Time deadline_ = absl::Now() + kBudget;
  Highs highs_;
};

}  // namespace

std::optional<Conflict> FindConflict(const v1::Milp& milp) {
  if (std::optional<Conflict> plain = FindPlainConflict(milp)) return plain;
  return Search(milp).Run();
}

}  // namespace solvent
