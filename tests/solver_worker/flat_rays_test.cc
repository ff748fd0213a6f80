// Integer programs with a direction along which the objective is flat but for rounding.
#include <cmath>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

// Writes the program in z = x + step * w, for a new variable w. Any w gives the same optimum, which
// is that of the program in x. The cost of w is then multiplied by 1 + `error`.
v1::Milp WithRay(const v1::Milp& milp, KeyedRandom& random, double error) {
  const int count = VariableCount(milp);
  const bool is_whole = random.Index(2) == 0;
  v1::Milp moved = milp;
  std::vector<double> step(count);
  std::vector<DenseRow> rows;
  for (int j = 0; j < count; ++j) {
    if (random.Index(2) == 0 || (milp.integer(j) && !is_whole)) continue;
    step[j] = milp.integer(j) ? random.Index(5) - 2 : random.Normal();
    DenseRow& bounds = rows.emplace_back(milp.variable_lower(j), std::vector<double>(count),
                                         milp.variable_upper(j));
    bounds.coefficients[j] = 1;
    moved.set_variable_lower(j, -kInfinity);
    moved.set_variable_upper(j, kInfinity);
  }
  for (int row = 0; row < RowCount(milp); ++row) {
    DenseRow& own =
        rows.emplace_back(milp.row_lower(row), std::vector<double>(count), milp.row_upper(row));
    ForEachEntry(milp.matrix(), row, [&](int j, double value) { own.coefficients[j] = value; });
  }
  moved.clear_matrix();
  moved.clear_row_lower();
  moved.clear_row_upper();
  AddVariable(random.Index(2) == 0 ? 0 : -kInfinity, kInfinity, is_whole,
              -Dot(View(milp.objective()), step) * (1 + error), moved);
  for (DenseRow& row : rows) {
    row.coefficients.push_back(-Dot(row.coefficients, step));
    AddDenseRow(row, moved);
  }
  return moved;
}

class FlatRaysTest : public testing::TestWithParam<v1::Engine> {};

INSTANTIATE_TEST_SUITE_P(Engines, FlatRaysTest, testing::ValuesIn(kEngines),
                         [](const auto& info) { return v1::Engine_Name(info.param); });

TEST_P(FlatRaysTest, ARayChangesNoOptimum) {
  int compared = 0;
  ForSeeds(200, [&](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    const bool has_few_costs = random.Index(4) == 0;
    for (int j = 0; j < VariableCount(milp); ++j) {
      milp.set_integer(j, random.Index(2) == 0);
      if (has_few_costs && random.Index(3) > 0) milp.set_objective(j, 0);
    }
    const Reference expected = SolveWithHighs(milp);
    if (expected.status != v1::SOLVE_STATUS_OPTIMAL) return;
    const double error = (random.Index(3) - 1) * std::pow(10, -9 - 6 * random.Uniform());
    // A search over free integers need not end.
    v1::SolveOptions options = WithEngine(GetParam());
    options.set_node_limit(2000);
    const v1::SolveResult result = SolveProgram(WithRay(milp, random, error), options);
    // With an error in its cost, the ray may well fall for ever.
    if (result.status() == v1::SOLVE_STATUS_LIMIT ||
        (result.status() == v1::SOLVE_STATUS_UNBOUNDED && error != 0))
      return;
    ASSERT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << result.detail();
    EXPECT_NEAR(result.objective(), expected.objective, 1e-4);
    ++compared;
  });
  EXPECT_GT(compared, 120);
}

// CBC's tree ends here at w = 2.5e10, with an objective of 12.9.
TEST_P(FlatRaysTest, ASearchDoesNotStrayAlongARay) {
  v1::Milp milp;
  milp.set_sense(v1::SENSE_MAXIMIZE);
  AddVariable(-2, 0, /*integer=*/true, -3, milp);
  AddVariable(1, 4, /*integer=*/true, -2, milp);
  AddVariable(-1, 2, /*integer=*/true, 4, milp);
  AddVariable(1, 3, /*integer=*/true, 3, milp);
  AddVariable(-kInfinity, kInfinity, /*integer=*/false, -4, milp);
  AddVariable(1, 3, /*integer=*/true, -2, milp);
  AddVariable(1, 3, /*integer=*/false, 1, milp);
  AddVariable(-kInfinity, kInfinity, /*integer=*/false, 3.2588003067314952, milp);
  AddDenseRow({1, {0, 0, 0, 0, 1, 0, 0, -0.81470007669371547}, 1}, milp);
  AddDenseRow({15, {0, 0, 3, 5, -3, 0, 0, 2.4441002300811463}, 15}, milp);
  const v1::SolveResult result = SolveProgram(milp, WithEngine(GetParam()));
  ASSERT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL);
  EXPECT_NEAR(result.objective(), 14, 1e-6);
}

}  // namespace
}  // namespace solvent
