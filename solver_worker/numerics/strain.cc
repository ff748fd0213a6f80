#include "solver_worker/numerics/strain.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solver_worker/numerics/exact_sum.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {
namespace {

constexpr double kSmallestSpread = 100;
// A term that can move its row by less than this is lost in the check of every point.
constexpr double kSmallestTerm = 1e-6;

// Calls visit(variable, magnitude) for the entries of a row's variables that are not fixed.
template <typename Visit>
void ForEachFreeEntry(const PreparedMilp& p, int row, Visit visit) {
  ForEachEntry(p.milp.matrix(), row, [&](int j, double value) {
    if (value != 0 && p.lower[j] != p.upper[j]) visit(j, std::abs(value));
  });
}

struct RowSpread {
  int row;
  double ratio = 0;
  // The variable of the large entry, and the entry that it dwarfs.
  int variable = -1;
  double unit = 1;
  // Whether that variable is continuous, and whether no other has a large entry.
  bool continuous = false;
  bool alone = false;

  bool IsQuantity(double entry) const { return entry < kSmallestSpread * unit; }
};

// An integer's entry counts against the row's unit. A continuous variable's counts only across a
// gap among the entries, since entries of all sizes leave the row a smooth way to make up an error.
RowSpread SpreadOf(const PreparedMilp& p, int row) {
  RowSpread spread{.row = row, .unit = UnitOf(p, row)};
  std::vector<Term> entries;
  bool holds_quantity = false;
  ForEachFreeEntry(p, row, [&](int j, double entry) {
    holds_quantity |= !p.milp.integer(j) || p.upper[j] - p.lower[j] > 1;
    if (entry * (p.upper[j] - p.lower[j]) >= kSmallestTerm) entries.push_back({j, entry});
    if (p.milp.integer(j) && entry > spread.ratio * spread.unit) {
      spread.ratio = entry / spread.unit;
      spread.variable = j;
    }
  });
  if (!holds_quantity) return {row};
  std::ranges::stable_sort(entries, std::greater(), &Term::value);
  int continuous = -1;
  for (int k = 0; k + 1 < entries.size(); ++k) {
    if (!p.milp.integer(entries[k].column)) continuous = entries[k].column;
    const double gap = entries[k].value / entries[k + 1].value;
    if (continuous >= 0 && gap > spread.ratio)
      spread = {row, gap, continuous, entries[k + 1].value, /*continuous=*/true, /*alone=*/k == 0};
  }
  return spread;
}

// In u <= 1e3 y, t <= 1e3 u and x <= 1e3 t, an error in the integer y grows 1e9 times.
void MultiplyAlongChains(const PreparedMilp& p, std::vector<RowSpread>& rows) {
  std::vector<const RowSpread*> reached;
  std::vector<std::vector<RowSpread*>> switched_by(p.variables());
  for (RowSpread& row : rows) {
    if (!row.continuous) reached.push_back(&row);
    if (row.alone) switched_by[row.variable].push_back(&row);
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    const RowSpread& from = *reached[next];
    ForEachFreeEntry(p, from.row, [&](int j, double entry) {
      if (!from.IsQuantity(entry)) return;
      for (RowSpread* row : std::exchange(switched_by[j], {})) {
        row->ratio *= from.ratio;
        reached.push_back(row);
      }
    });
  }
}

std::vector<RowSpread> SpreadRows(const PreparedMilp& p) {
  std::vector<RowSpread> rows;
  for (int row = 0; row < p.rows(); ++row) {
    double smallest = kInfinity;
    double largest = 0;
    ForEachEntry(p.milp.matrix(), row, [&](int, double value) {
      if (value != 0) smallest = std::min(smallest, std::abs(value));
      largest = std::max(largest, std::abs(value));
    });
    if (largest < kSmallestSpread * smallest) continue;
    if (const RowSpread spread = SpreadOf(p, row); spread.ratio >= kSmallestSpread)
      rows.push_back(spread);
  }
  if (std::ranges::any_of(rows, &RowSpread::alone)) MultiplyAlongChains(p, rows);
  return rows;
}

double FiniteMagnitude(double value) { return std::isinf(value) ? 0 : std::abs(value); }

double SizeOfInteger(const PreparedMilp& p, int j) {
  if (p.lower[j] == p.upper[j]) return 0;
  double size = std::max(FiniteMagnitude(p.lower[j]), FiniteMagnitude(p.upper[j]));
  if (std::isfinite(p.upper[j] - p.lower[j])) return size;
  p.ForEachInColumn(j, [&](int row, double entry) {
    const double side =
        std::max(FiniteMagnitude(p.row_lower[row]), FiniteMagnitude(p.row_upper[row]));
    size = std::max(size, side / std::abs(entry));
  });
  return size;
}

struct RowFineness {
  // Of the integers' entries.
  double largest = 0;
  double step = 0;
  bool all_integer = true;

  bool Exceeds(double resolution) const { return largest > resolution * step; }
};

RowFineness FinenessOf(const PreparedMilp& p, int row, std::vector<double>& scratch) {
  RowFineness fineness;
  scratch.clear();
  ForEachFreeEntry(p, row, [&](int j, double entry) {
    fineness.all_integer &= p.milp.integer(j);
    if (!p.milp.integer(j)) return;
    scratch.push_back(entry);
    fineness.largest = std::max(fineness.largest, entry);
  });
  fineness.step = scratch.size() == 1 ? fineness.largest : CommonStep(scratch);
  return fineness;
}

std::string RowName(const v1::Milp& milp, int row) {
  return row < milp.row_names_size() ? milp.row_names(row) : absl::StrCat(row);
}

}  // namespace

Strain MeasureStrain(const PreparedMilp& program) {
  Strain strain;
  for (const RowSpread& row : SpreadRows(program)) {
    strain.spread = std::max(strain.spread, row.ratio);
    strain.spreads_from_continuous |= row.continuous;
  }
  for (const int j : program.integers)
    strain.largest_integer = std::max(strain.largest_integer, SizeOfInteger(program, j));
  return strain;
}

double UnitOf(const PreparedMilp& program, int row) {
  double continuous = 0;
  double general = kInfinity;
  double binary = kInfinity;
  ForEachFreeEntry(program, row, [&](int j, double entry) {
    if (!program.milp.integer(j)) {
      continuous = std::max(continuous, entry);
    } else {
      double& smallest = program.upper[j] - program.lower[j] > 1 ? general : binary;
      smallest = std::min(smallest, entry);
    }
  });
  if (continuous > 0) return continuous;
  return general < kInfinity ? general : (binary < kInfinity ? binary : 1);
}

double SpreadAt(const PreparedMilp& program, Doubles point, double limit) {
  double left = 0;
  for (const RowSpread& row : SpreadRows(program)) {
    if (row.ratio <= limit) continue;
    double quantity = 0;
    ForEachFreeEntry(program, row.row, [&](int j, double entry) {
      if (row.IsQuantity(entry)) quantity = std::max(quantity, entry * std::abs(point[j]));
    });
    // A row that is switched off says nothing of the amounts.
    if (quantity > kSmallestTerm * row.unit) left = std::max(left, row.ratio * row.unit / quantity);
  }
  return left > 0 ? left : program.strain.spread;
}

double CommonStep(Doubles values) {
  // Beyond this, any number would pass for a decimal.
  constexpr double kLargestScaled = 1e13;
  constexpr int kMostDecimals = 12;
  double scale = 1;
  for (int decimals = 0; decimals <= kMostDecimals; ++decimals, scale *= 10) {
    std::int64_t divisor = 0;
    const bool fits = std::ranges::all_of(values, [&](double value) {
      const double scaled = std::abs(value) * scale;
      if (scaled > (decimals == 0 ? 0x1p53 : kLargestScaled) ||
          std::abs(scaled - std::rint(scaled)) > kRoundingError * scaled) {
        return false;
      }
      if (divisor != 1) divisor = std::gcd(divisor, std::llrint(scaled));
      return true;
    });
    if (fits) return static_cast<double>(divisor) / scale;
  }
  return 0;
}

bool HasFineRow(const PreparedMilp& program, double resolution) {
  std::vector<double> scratch;
  for (int row = 0; row < program.rows(); ++row) {
    const RowFineness fineness = FinenessOf(program, row, scratch);
    // Computed numbers have no step. Only their units say which of their digits are meant.
    if (fineness.largest > resolution * (fineness.step > 0 ? fineness.step : 1)) return true;
  }
  return false;
}

Sides WidenedSides(const PreparedMilp& program, double resolution) {
  Sides sides{program.row_lower, program.row_upper};
  std::vector<double> scratch;
  for (int row = 0; row < program.rows() && !program.integers.empty(); ++row) {
    const RowFineness fineness = FinenessOf(program, row, scratch);
    if (!fineness.all_integer || !fineness.Exceeds(resolution)) continue;
    // Its quantities would always take the room, so such a row is judged by its spread.
    if (SpreadOf(program, row).ratio > resolution) continue;
    sides.lower[row] -= fineness.largest / resolution;
    sides.upper[row] += fineness.largest / resolution;
  }
  return sides;
}

std::string DescribeStrain(const PreparedMilp& program, const v1::Milp& names, double resolution) {
  double worst = resolution;
  std::string text;
  const auto consider = [&](double ratio, int row, const std::string& what) {
    worst = ratio;
    text = absl::StrCat("in row ", RowName(names, row), ", ", what);
  };
  for (const RowSpread& row : SpreadRows(program)) {
    if (row.ratio <= worst) continue;
    consider(row.ratio, row.row,
             absl::StrFormat("the coefficient of %s is %.3g times that of the quantities that it "
                             "switches. Use a smaller big-M, or give those quantities bounds",
                             VariableName(names, row.variable), row.ratio));
  }
  for (const int j : program.integers) {
    const double size = SizeOfInteger(program, j);
    if (size <= worst || program.column_starts[j] == program.column_starts[j + 1]) continue;
    consider(size, program.entry_rows[program.column_starts[j]],
             absl::StrFormat("the integer %s may reach %.3g. Make it continuous, count it in "
                             "larger units, or give it closer bounds",
                             VariableName(names, j), size));
  }
  std::vector<double> scratch;
  for (int row = 0; row < program.rows() && !program.integers.empty(); ++row) {
    const RowFineness fineness = FinenessOf(program, row, scratch);
    // Without a step, a row is named only if no other is.
    const double ratio = fineness.step > 0 ? fineness.largest / fineness.step : 2 * resolution;
    if (fineness.largest == 0 || !fineness.all_integer || ratio <= worst) continue;
    consider(ratio, row,
             absl::StrFormat("coefficients of up to %.3g count to their last digits. Round them, "
                             "or use a smaller big-M",
                             fineness.largest));
  }
  return text;
}

}  // namespace solvent
