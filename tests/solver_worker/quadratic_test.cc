// Quadratic programs against HiGHS and enumeration, on seeded programs.
#include "common/quadratic.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/curvature.h"
#include "common/validation.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

v1::Milp RandomQuadratic(KeyedRandom& random, bool bounded_integers) {
  v1::Milp milp = RandomMilp(random, bounded_integers);
  AddRandomSquares(random, milp);
  return milp;
}

v1::Milp Continuous(v1::Milp milp) {
  std::ranges::fill(*milp.mutable_integer(), false);
  return milp;
}

v1::Milp TimesUnit(double unit, v1::Milp milp) {
  for (double& cost : *milp.mutable_objective()) cost *= unit;
  for (double& value : *milp.mutable_quadratic()->mutable_values()) value *= unit;
  return milp;
}

// The same program in variables and rows of other units.
v1::Milp InOtherUnits(KeyedRandom& random, v1::Milp milp) {
  std::vector<double> units;
  for (int j = 0; j < VariableCount(milp); ++j) {
    const double unit = units.emplace_back(std::pow(10, random.Index(6) - 3));
    milp.set_variable_lower(j, milp.variable_lower(j) / unit);
    milp.set_variable_upper(j, milp.variable_upper(j) / unit);
    milp.set_objective(j, milp.objective(j) * unit);
  }
  v1::SparseMatrix& matrix = *milp.mutable_matrix();
  for (int row = 0; row < RowCount(milp); ++row) {
    const double unit = std::pow(10, random.Index(5) - 1);
    milp.set_row_lower(row, milp.row_lower(row) * unit);
    milp.set_row_upper(row, milp.row_upper(row) * unit);
    for (int k = matrix.row_starts(row); k < matrix.row_starts(row + 1); ++k)
      matrix.set_values(k, matrix.values(k) * unit * units[matrix.columns(k)]);
  }
  v1::QuadraticTerms& terms = *milp.mutable_quadratic();
  for (int k = 0; k < terms.values_size(); ++k)
    terms.set_values(k, terms.values(k) * units[terms.firsts(k)] * units[terms.seconds(k)]);
  return milp;
}

// A convex objective lies above its tangent, so HiGHS's optimum of that is a bound. This is how far
// below the point it lies, within a box around the point.
double GapByHighs(v1::Milp milp, Doubles point, double radius) {
  const std::vector<double> slopes = GradientAt(milp, View(milp.objective()), point);
  milp.mutable_objective()->Assign(slopes.begin(), slopes.end());
  milp.clear_quadratic();
  for (int j = 0; j < VariableCount(milp); ++j) {
    milp.set_variable_lower(j, std::max(milp.variable_lower(j), point[j] - radius));
    milp.set_variable_upper(j, std::min(milp.variable_upper(j), point[j] + radius));
  }
  const Reference tangent = SolveWithHighs(milp);
  EXPECT_EQ(tangent.status, v1::SOLVE_STATUS_OPTIMAL);
  return MinimizingSign(milp) * (Dot(slopes, point) - tangent.objective);
}

// The objective falls for ever if its linear part does so along a direction that the terms ignore.
v1::SolveStatus StatusByHighs(const v1::Milp& milp) {
  v1::Milp linear = milp;
  linear.clear_quadratic();
  const v1::SolveStatus status = SolveWithHighs(linear).status;
  if (status != v1::SOLVE_STATUS_UNBOUNDED) return status;
  for (auto* sides : {linear.mutable_variable_lower(), linear.mutable_variable_upper(),
                      linear.mutable_row_lower(), linear.mutable_row_upper()}) {
    for (double& side : *sides) side = std::isinf(side) ? side : 0;
  }
  for (int j = 0; j < VariableCount(milp); ++j) {
    std::vector<double> unit(VariableCount(milp));
    const std::vector<double> zeros = unit;
    unit[j] = 1;
    AddDenseRow({0, GradientAt(milp, zeros, unit), 0}, linear);
  }
  return SolveWithHighs(linear).status;
}

TEST(QuadraticTest, HighsFindsNothingBetterThanAContinuousOptimum) {
  std::map<v1::SolveStatus, int> seen;
  std::map<v1::Tier, int> tiers;
  ForSeeds(700, [&](KeyedRandom& random) {
    const v1::Milp milp = Continuous(RandomQuadratic(random, /*bounded_integers=*/false));
    const v1::SolveResult result = SolveProgram(milp);
    ++seen[result.status()];
    ASSERT_EQ(result.status(), StatusByHighs(milp)) << milp.ShortDebugString();
    if (result.status() != v1::SOLVE_STATUS_OPTIMAL) return;
    ++tiers[result.tier()];
    ASSERT_TRUE(IsFeasible(milp, View(result.values()), /*relax=*/false));
    const double tolerance = 1e-6 * (1 + std::abs(result.objective()));
    ASSERT_LE(GapByHighs(milp, View(result.values()), 1), tolerance) << milp.ShortDebugString();

    const double unit = std::pow(10, random.Index(16) - 8);
    const v1::SolveResult other = SolveProgram(TimesUnit(unit, InOtherUnits(random, milp)));
    ASSERT_EQ(other.status(), v1::SOLVE_STATUS_OPTIMAL) << other.detail();
    ASSERT_NEAR(other.objective() / unit, result.objective(), tolerance) << other.tier();
  });
  EXPECT_GT(seen[v1::SOLVE_STATUS_INFEASIBLE], 10);
  EXPECT_GT(seen[v1::SOLVE_STATUS_UNBOUNDED], 5);
  EXPECT_GT(tiers[v1::TIER_OSQP], 50);
  EXPECT_GT(tiers[v1::TIER_OSQP] + tiers[v1::TIER_ACTIVE_SET],
            0.9 * seen[v1::SOLVE_STATUS_OPTIMAL]);
}

TEST(QuadraticTest, ActiveSetsSettleMostProgramsThatAreCurvedInEveryVariable) {
  std::map<v1::Tier, int> tiers;
  ForSeeds(200, [&](KeyedRandom& random) {
    v1::Milp milp = Continuous(RandomQuadratic(random, /*bounded_integers=*/false));
    for (int j = 0; j < VariableCount(milp); ++j)
      AddProduct(j, j, MinimizingSign(milp) * (1 + random.Index(4)), milp);
    const v1::SolveResult result = SolveProgram(milp);
    ASSERT_EQ(result.status(), StatusByHighs(milp)) << milp.ShortDebugString();
    if (result.status() != v1::SOLVE_STATUS_OPTIMAL) return;
    ++tiers[result.tier()];
    ASSERT_TRUE(IsFeasible(milp, View(result.values()), /*relax=*/false));
    ASSERT_LE(GapByHighs(milp, View(result.values()), 1),
              1e-6 * (1 + std::abs(result.objective())));
  });
  EXPECT_GT(tiers[v1::TIER_ACTIVE_SET], tiers[v1::TIER_OSQP]);
}

TEST(QuadraticTest, IntegerProgramsMatchEnumeration) {
  ForSeeds(300, [](KeyedRandom& random) {
    const double unit = std::pow(10, random.Index(12) - 6);
    const v1::Milp milp = TimesUnit(unit, RandomQuadratic(random, /*bounded_integers=*/true));
    const Reference expected = Enumerate(milp);
    const v1::SolveResult result = SolveProgram(milp, WithEngine(kEngines[random.Index(3)]));
    ASSERT_EQ(result.status(), expected.status) << milp.ShortDebugString();
    if (expected.status != v1::SOLVE_STATUS_OPTIMAL) return;
    ASSERT_NEAR(result.objective(), expected.objective,
                1e-6 * (unit + std::abs(expected.objective)))
        << milp.ShortDebugString();
    ASSERT_TRUE(IsFeasible(milp, View(result.values()), /*relax=*/false));
  });
}

TEST(QuadraticTest, MixedProgramsMatchTheBestOfEachChoiceOfIntegers) {
  ForSeeds(150, [](KeyedRandom& random) {
    v1::Milp milp = Continuous(RandomQuadratic(random, /*bounded_integers=*/false));
    if (VariableCount(milp) < 3) return;
    for (const int j : {0, 1}) {
      milp.set_integer(j, true);
      milp.set_variable_lower(j, -2);
      milp.set_variable_upper(j, 2);
    }
    const double sign = MinimizingSign(milp);
    double least = kInfinity;
    for (int choice = 0; choice < 25; ++choice) {
      v1::Milp fixed = Continuous(milp);
      for (const auto& [j, value] : {std::pair(0, choice % 5 - 2), std::pair(1, choice / 5 - 2)}) {
        fixed.set_variable_lower(j, value);
        fixed.set_variable_upper(j, value);
      }
      const v1::SolveResult one = SolveProgram(fixed);
      if (one.status() == v1::SOLVE_STATUS_UNBOUNDED) least = -kInfinity;
      if (one.status() == v1::SOLVE_STATUS_OPTIMAL) least = std::min(least, sign * one.objective());
    }
    const v1::SolveResult result = SolveProgram(milp);
    if (std::isinf(least)) {
      ASSERT_EQ(result.status(),
                least > 0 ? v1::SOLVE_STATUS_INFEASIBLE : v1::SOLVE_STATUS_UNBOUNDED);
      return;
    }
    ASSERT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << result.detail();
    ASSERT_NEAR(sign * result.objective(), least, 1e-5 * (1 + std::abs(least)));
  });
}

// Minimize x^2 + y^2 with x + y >= 3. The optimum is 4.5 at (1.5, 1.5), and 5 over the integers.
v1::Milp TwoSquares() {
  v1::Milp milp;
  for (int j = 0; j < 2; ++j) AddProduct(j, AddVariable(0, kInfinity, false, 0, milp), 1, milp);
  AddDenseRow({3, {1, 1}, kInfinity}, milp);
  return milp;
}

TEST(QuadraticTest, TheDualIsTheSlopeOfTheOptimumInEitherSense) {
  v1::SolveOptions options;
  options.set_return_duals(true);
  v1::Milp negated = TimesUnit(-1, TwoSquares());
  negated.set_sense(v1::SENSE_MAXIMIZE);
  EXPECT_THAT(SolveProgram(TwoSquares(), options).duals(), Pointwise(DoubleNear(1e-8), {3}));
  EXPECT_THAT(SolveProgram(negated, options).duals(), Pointwise(DoubleNear(1e-8), {-3}));
}

TEST(QuadraticTest, ALimitLeavesTheBestPointAndABound) {
  v1::Milp milp = MarketSplit();
  AddProduct(0, 0, 1, milp);
  v1::SolveOptions options;
  options.set_node_limit(50);
  const v1::SolveResult result = SolveProgram(milp, options);
  EXPECT_EQ(result.limit(), v1::LIMIT_NODES);
  EXPECT_TRUE(IsFeasible(milp, View(result.values()), /*relax=*/false));
  EXPECT_LT(result.bound(), result.objective());
  EXPECT_GE(result.bound(), 100 - 1e-6);
  EXPECT_EQ(SolveProgram(milp, options).SerializeAsString(), result.SerializeAsString());
}

TEST(CurvatureTest, RefusalsNameAVariable) {
  const auto with = [](int i, int j, double value) {
    v1::Milp milp = TwoSquares();
    AddVariable(0, 1, false, 0, milp);
    AddProduct(i, j, value, milp);
    return ValidateMilp(milp);
  };
  EXPECT_THAT(with(0, 1, 2), IsOk());
  EXPECT_THAT(with(1, 0, -2.0000001), IsOk());
  EXPECT_THAT(with(0, 1, 2.01), IsRefused("are not convex"));
  EXPECT_THAT(with(1, 1, -2), IsRefused("with 'x1' are not convex"));
  EXPECT_THAT(with(0, 2, 1e-3), IsRefused("with 'x2' are not convex"));
  EXPECT_THAT(with(0, 3, 1), IsRefused("names variable 3"));
  EXPECT_THAT(with(0, 1, std::nan("")), IsRefused("x0 and x1 has the coefficient nan"));
  v1::Milp maximized = TwoSquares();
  maximized.set_sense(v1::SENSE_MAXIMIZE);
  EXPECT_THAT(ValidateMilp(maximized), IsRefused("are not concave"));
}

TEST(CurvatureTest, TheSquaresAddUpToTheTerms) {
  ForSeeds(200, [](KeyedRandom& random) {
    const v1::Milp milp = RandomQuadratic(random, /*bounded_integers=*/false);
    std::vector<double> point(VariableCount(milp));
    random.FillWithNormals(point);
    double sum = 0;
    for (const auto& [weight, terms] : AsSquares(milp)) {
      double root = 0;
      for (const Term& term : terms) root += term.value * point[term.column];
      sum += weight * root * root;
    }
    EXPECT_NEAR(sum, MinimizingSign(milp) * QuadraticAt(milp, point), 1e-7 * (1 + sum));
  });
}

TEST(CurvatureTest, AnOptimumMovesSmoothlyOnlyIfEachPricedVariableIsCurved) {
  v1::Milp milp = TwoSquares();
  EXPECT_TRUE(IsCurvedWherePriced(TaskOf(milp)));
  AddVariable(0, 1, false, 0, milp);
  v1::Task task = TaskOf(milp);
  EXPECT_FALSE(IsCurvedWherePriced(task));
  *task.mutable_cost_map() = TaskOf(TwoSquares()).cost_map();
  AppendRow({}, *task.mutable_cost_map()->mutable_multipliers());
  EXPECT_TRUE(IsCurvedWherePriced(task));
  AddProduct(0, 1, 2, *task.mutable_milp());
  EXPECT_FALSE(IsCurvedWherePriced(task));
}

}  // namespace
}  // namespace solvent
