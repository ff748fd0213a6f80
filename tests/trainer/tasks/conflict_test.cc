#include "trainer/tasks/conflict.h"

#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/tasks/conflict_search.h"

namespace solvent {
namespace {

// Returns the program with no rows or bounds but those of the conflict.
v1::Milp Alone(v1::Milp milp, const Conflict& conflict) {
  for (int row = 0; row < RowCount(milp); ++row) {
    if (std::ranges::binary_search(conflict.rows, row)) continue;
    milp.set_row_lower(row, -kInfinity);
    milp.set_row_upper(row, kInfinity);
  }
  for (int j = 0; j < VariableCount(milp) && !conflict.needs_integers; ++j) {
    milp.set_integer(j, false);
    milp.set_objective(j, 0);
    if (!std::ranges::binary_search(conflict.lower_bounds, j))
      milp.set_variable_lower(j, -kInfinity);
    if (!std::ranges::binary_search(conflict.upper_bounds, j))
      milp.set_variable_upper(j, kInfinity);
  }
  return milp;
}

TEST(ConflictTest, WhatIsNamedIsInfeasibleByItself) {
  int conflicts = 0;
  ForSeeds(300, [&](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    std::vector<double> coefficients(VariableCount(milp));
    for (double& coefficient : coefficients) coefficient = random.Index(7) - 3;
    const double side = random.Index(21) - 10;
    AddDenseRow({side, coefficients, side}, milp);
    const std::optional<Conflict> conflict = FindConflict(milp);
    ASSERT_EQ(conflict.has_value(), Enumerate(milp).status == v1::SOLVE_STATUS_INFEASIBLE);
    if (!conflict) return;
    ++conflicts;
    EXPECT_EQ(SolveProgram(Alone(milp, *conflict)).status(), v1::SOLVE_STATUS_INFEASIBLE);
  });
  EXPECT_GT(conflicts, 50);
}

// 0 <= x, y, z <= 4, with the rows total: x + y = 6, ratio: 2 x - 2 y = 0, and spare: x + z <= 7.
v1::Milp File(bool integer) {
  v1::Milp milp;
  for (const char* name : {"x", "y", "z"}) {
    AddVariable(0, 4, integer, 0, milp);
    milp.add_variable_names(name);
  }
  AddDenseRow({6, {1, 1, 0}, 6}, milp);
  AddDenseRow({0, {2, -2, 0}, 0}, milp);
  AddDenseRow({-kInfinity, {1, 0, 1}, 7}, milp);
  for (const char* name : {"c_e_total_", "ratio", "spare"}) milp.add_row_names(name);
  return milp;
}

std::string Describe(const Place& place, double value, bool integer = false) {
  v1::Milp milp = File(integer);
  place.Set(value, milp);
  return DescribeConflict(milp, File(integer));
}

TEST(ConflictTest, TheSamplesOwnNumbersComeFirstAndIdleRowsAreLeftOut) {
  using Field = Place::Field;
  EXPECT_EQ(Describe({.field = Field::kVariableUpper, .variable = 1}, 2.5),
            "the upper bound 2.5 of 'y' (from upper:y), row 'total' and row 'ratio'");
  EXPECT_EQ(Describe({.field = Field::kVariableLower, .variable = 2}, 5),
            "the lower bound 5 of 'z' (from lower:z) and the upper bound 4 of 'z'");
  EXPECT_EQ(
      Describe({Field::kCoefficient, 2, 0}, 3),
      "row 'spare' (coef:spare:x is 3), row 'total', row 'ratio' and the lower bound 0 of 'z'");
  EXPECT_EQ(Describe({Field::kRowBoth, 0}, 5, /*integer=*/true),
            "row 'total' (rhs:total is 5) and row 'ratio' with whole numbers within the variables' "
            "bounds");
}

}  // namespace
}  // namespace solvent
