#include <vector>

#include "gmock/gmock.h"
#include "solver_worker/numerics/domain.h"
#include "solver_worker/numerics/safe_bound.h"
#include "solver_worker/numerics/strain.h"
#include "solver_worker/presolve/flow_bounds.h"
#include "solver_worker/presolve/shift.h"
#include "solver_worker/presolve/units.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// One row over variables of the given upper bounds, of which the first `integers` are integers.
v1::Milp OneRow(const std::vector<double>& uppers, int integers, const DenseRow& row) {
  v1::Milp milp;
  for (int j = 0; j < uppers.size(); ++j) AddVariable(0, uppers[j], j < integers, 0, milp);
  AddDenseRow(row, milp);
  return milp;
}

Strain StrainOf(const v1::Milp& milp) { return PreparedMilp(milp, /*relax=*/false).strain; }

TEST(StrainTest, ALargeEntryCountsWhateverItsVariable) {
  EXPECT_EQ(StrainOf(OneRow({1, 50}, 1, {-kInfinity, {-1e7, 1}, 0})).spread, 1e7);
  const Strain alias = StrainOf(OneRow({1, 1, 50}, 1, {-kInfinity, {0, -1e7, 1}, 0}));
  EXPECT_EQ(alias.spread, 1e7);
  EXPECT_TRUE(alias.spreads_from_continuous);
}

TEST(StrainTest, EntriesOfAllSizesAndMereNoiseAreNoSpread) {
  const std::vector<double> uppers = {1, 500, 500, 500, 500, 500, 500, 500};
  EXPECT_EQ(StrainOf(OneRow(uppers, 1, {0, {0, 1, 0.05, 2e-3, 1e-4, 5e-6, 3e-7}, 9})).spread, 0);
  EXPECT_EQ(StrainOf(OneRow(uppers, 1, {0, {0, 1, 0.5, 1e-16}, 9})).spread, 0);
}

TEST(StrainTest, AChainOfRowsMultiplies) {
  v1::Milp milp = OneRow({1, kInfinity, kInfinity}, 1, {-kInfinity, {-1e3, 1}, 0});
  AddDenseRow({-kInfinity, {0, -1e3, 1}, 0}, milp);
  EXPECT_EQ(StrainOf(milp).spread, 1e6);
}

TEST(StrainTest, TheSmallestAmountInUseSaysWhatASpreadComesTo) {
  v1::Milp milp = OneRow({1, kInfinity, kInfinity}, 1, {-kInfinity, {-1e9, 1}, 0});
  AddDenseRow({-kInfinity, {-1e9, 0, 1}, 0}, milp);
  const PreparedMilp program(milp, /*relax=*/false);
  EXPECT_EQ(SpreadAt(program, {{1, 1e7, 0}}, 1e6), 100);
  EXPECT_EQ(SpreadAt(program, {{1, 1e7, 2}}, 1e6), 5e8);
  EXPECT_EQ(SpreadAt(program, {{0, 0, 0}}, 1e6), 1e9);
}

TEST(StrainTest, CommonSteps) {
  EXPECT_EQ(CommonStep({{200'000, -300'000}}), 100'000);
  EXPECT_EQ(CommonStep({{200'008, 200'011}}), 1);
  EXPECT_DOUBLE_EQ(CommonStep({{0.25, 1.1}}), 0.05);
  EXPECT_EQ(CommonStep({{1, 1.0 / 3}}), 0);
}

TEST(StrainTest, OnlyRowsThatAreTooFineAreWidened) {
  v1::Milp milp = OneRow({1, 1}, 2, {-kInfinity, {200'000, 100'001}, 250'000});
  AddDenseRow({-kInfinity, {200'000, 100'000}, 200'000}, milp);
  const PreparedMilp program(milp, /*relax=*/false);
  EXPECT_THAT(WidenedSides(program, 1e4).upper, ElementsAre(250'020, 200'000));
  EXPECT_THAT(WidenedSides(program, 1e6).upper, ElementsAre(250'000, 200'000));
  milp.add_row_names("budget");
  EXPECT_THAT(DescribeStrain(program, milp, 1e4), HasSubstr("in row budget, coefficients"));
}

TEST(CheckTest, ARowOfWholeNumbersIsCheckedExactly) {
  const v1::Milp milp = OneRow({1e13, 1e13}, 2, {-kInfinity, {56, 9}, 65e12});
  EXPECT_TRUE(IsFeasible(milp, {{1e12, 1e12}}, /*relax=*/false));
  EXPECT_FALSE(IsFeasible(milp, {{1e12 + 5, 1e12 - 31}}, /*relax=*/false));
}

TEST(DomainTest, ASwitchClosesItsQuantityThroughAnAlias) {
  v1::Milp milp = OneRow({1, 1, 50}, 1, {0, {-1, 1}, 0});
  AddDenseRow({-kInfinity, {0, -1e12, 1}, 0}, milp);
  const PreparedMilp program(milp, /*relax=*/false);
  Domain domain(program);
  const std::vector<double> leak = {0, 1e-9, 50};
  ASSERT_TRUE(IsFeasible(milp, leak, /*relax=*/false));
  ASSERT_TRUE(domain.FixIntegers(leak));
  EXPECT_FALSE(domain.Admits(leak, 0));
  domain.UndoTo(0);
  EXPECT_THAT(domain.upper(), ElementsAre(1, 1, 50));
}

TEST(DomainTest, DecimalsThatAddUpOnPaperAreFeasible) {
  for (const DenseRow& row : {DenseRow{0.3, {0.1, 0.2}, 0.3}, DenseRow{1, {0.5, 0.4999999999}, 1},
                              DenseRow{3e10 + 0.03, {1e10 + 0.01, 2e10 + 0.02}, 3e10 + 0.03}}) {
    const v1::Milp milp = OneRow({1, 1}, 2, row);
    const PreparedMilp program(milp, /*relax=*/false);
    Domain domain(program);
    EXPECT_TRUE(domain.Propagate()) << row.upper;
    EXPECT_THAT(domain.lower(), ElementsAre(1, 1)) << row.upper;
  }
}

TEST(SafeBoundTest, NoMultipliersBoundAProgramAboveItsOptimum) {
  ForSeeds(300, [](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    milp.set_sense(v1::SENSE_MINIMIZE);
    const Reference expected = Enumerate(milp);
    if (expected.status != v1::SOLVE_STATUS_OPTIMAL) return;
    const PreparedMilp program(milp, /*relax=*/false);
    Domain domain(program);
    ASSERT_TRUE(domain.Propagate());
    std::vector<double> multipliers(program.rows());
    for (double& multiplier : multipliers) multiplier = random.Normal();
    const double bound =
        BoundFrom(multipliers, program, domain, View(milp.objective()), program.lower).value;
    EXPECT_GT(bound, -kInfinity);
    EXPECT_LE(bound, expected.objective + 1e-12);
    EXPECT_FALSE(ProvesInfeasible(multipliers, program, domain, program.lower));
  });
}

TEST(ShiftTest, OnlyDistantIntegersMove) {
  v1::Milp milp;
  AddVariable(977'916, 977'921, true, 2, milp);
  AddVariable(-kInfinity, -5000, true, 1, milp);
  AddVariable(3, 8, true, 1, milp);
  AddDenseRow({-kInfinity, {2, 1, 1}, 1'950'840}, milp);
  const auto shifted = ShiftIntegers(PreparedMilp(milp, /*relax=*/false), View(milp.objective()));
  ASSERT_TRUE(shifted.has_value());
  EXPECT_THAT(shifted->origin, ElementsAre(977'916, -5000, 0));
  EXPECT_THAT(shifted->milp.row_upper(), ElementsAre(8));
  EXPECT_THAT(shifted->milp.objective_constant(), DoubleEq(1'950'832));
}

TEST(UnitsTest, EachPartIsCountedInItsLeastAmount) {
  v1::Milp milp = OneRow({1, kInfinity, kInfinity}, 1, {-kInfinity, {-1e9, 1}, 0});
  AddDenseRow({3e6, {0, 1}, kInfinity}, milp);
  AddDenseRow({-kInfinity, {-1e9, 0, 1}, 5}, milp);
  AddDenseRow({-kInfinity, {7}, 7}, milp);
  const Units units = NaturalUnits(PreparedMilp(milp, /*relax=*/false));
  EXPECT_THAT(units.variables, ElementsAre(1, 0x1p21, 4));
  EXPECT_THAT(units.rows, ElementsAre(0x1p21, 0x1p21, 4, 1));
}

TEST(FlowBoundsTest, ACycleIsBoundedByItsDemandUnlessItEarns) {
  v1::Milp milp = OneRow({kInfinity, kInfinity}, 0, {-7, {-1, 1}, -7});
  AddDenseRow({7, {1, -1}, 7}, milp);
  const PreparedMilp program(milp, /*relax=*/false);
  EXPECT_THAT(FlowBounds(program, {{0, 2}}, program.lower, program.upper), ElementsAre(14, 14));
  EXPECT_THAT(FlowBounds(program, {{0, -2}}, program.lower, program.upper),
              ElementsAre(kInfinity, kInfinity));
}

TEST(FlowBoundsTest, TheOptimumOfRandomNearNetworksStays) {
  int bounded = 0;
  ForSeeds(300, [&](KeyedRandom& random) {
    v1::Milp milp;
    std::vector<std::vector<double>> rows(3, std::vector<double>(6));
    for (int j = 0; j < 6; ++j) {
      const int lower = random.Index(3) - 1;
      AddVariable(lower, lower + (j < 2 ? 1 : 1000), random.Index(4) == 0, random.Index(9) - 1,
                  milp);
      for (const double entry : {1, -1}) rows[random.Index(3)][j] += entry;
      if (random.Index(8) == 0) rows[random.Index(3)][j] += 1;
    }
    for (const std::vector<double>& row : rows) {
      const double side = (random.Index(17) - 8) / 2.0;
      AddDenseRow({random.Index(3) == 0 ? -kInfinity : side, row,
                   random.Index(3) == 0 ? kInfinity : side + random.Index(2)},
                  milp);
    }
    const Reference expected = SolveWithHighs(milp);
    if (expected.status != v1::SOLVE_STATUS_OPTIMAL) return;
    const PreparedMilp program(milp, /*relax=*/false);
    const std::vector<double> bounds =
        FlowBounds(program, View(milp.objective()), program.lower, program.upper);
    for (int j = 0; j < 6; ++j) {
      if (bounds[j] >= milp.variable_upper(j)) continue;
      milp.set_variable_upper(j, bounds[j]);
      ++bounded;
    }
    const Reference found = SolveWithHighs(milp);
    ASSERT_EQ(found.status, expected.status) << milp.ShortDebugString();
    ASSERT_NEAR(found.objective, expected.objective, 1e-6) << milp.ShortDebugString();
  });
  EXPECT_GT(bounded, 50);
}

}  // namespace
}  // namespace solvent
