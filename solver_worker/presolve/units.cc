#include "solver_worker/presolve/units.h"

#include <algorithm>
#include <cmath>

namespace solvent {
namespace {

// Continuous variables that share rows, directly or not, and those rows.
struct Part {
  std::vector<int> variables;
  std::vector<int> rows;
};

// Marks what it takes with the unit 1.
Part TakePart(const PreparedMilp& program, int first, Units& units) {
  Part part{.variables = {first}};
  units.variables[first] = 1;
  for (size_t next = 0; next < part.variables.size(); ++next) {
    program.ForEachInColumn(part.variables[next], [&](int row, double) {
      if (std::exchange(units.rows[row], 1) != 0) return;
      part.rows.push_back(row);
      ForEachEntry(program.milp.matrix(), row, [&](int j, double value) {
        if (value != 0 && std::exchange(units.variables[j], 1) == 0) part.variables.push_back(j);
      });
    });
  }
  return part;
}

double LeastAmount(const PreparedMilp& program, const Part& part) {
  double least = kInfinity;
  const auto count = [&](double amount) {
    if (amount != 0) least = std::min(least, std::abs(amount));
  };
  for (const int j : part.variables) {
    count(program.lower[j]);
    count(program.upper[j]);
  }
  for (const int row : part.rows) {
    const double entry = UnitOf(program, row);
    count(program.row_lower[row] / entry);
    count(program.row_upper[row] / entry);
    ForEachEntry(program.milp.matrix(), row, [&](int j, double value) {
      if (program.milp.integer(j)) count(value / entry);
    });
  }
  return least;
}

}  // namespace

Units NaturalUnits(const PreparedMilp& program) {
  Units units{std::vector<double>(program.variables()), std::vector<double>(program.rows())};
  for (const int j : program.integers) units.variables[j] = 1;
  for (int first = 0; first < program.variables(); ++first) {
    if (units.variables[first] != 0) continue;
    const Part part = TakePart(program, first, units);
    const double least = LeastAmount(program, part);
    if (least < 1 || std::isinf(least)) continue;
    const double unit = std::ldexp(1.0, std::ilogb(least));
    for (const int j : part.variables) units.variables[j] = unit;
    for (const int row : part.rows) units.rows[row] = unit;
  }
  std::ranges::replace(units.rows, 0.0, 1.0);
  return units;
}

}  // namespace solvent
