// Every engine against enumeration and HiGHS, on seeded programs.
#include <cmath>

#include "common/cost_map.h"
#include "gtest/gtest.h"
#include "tests/support/programs.h"
#include "trainer/tasks/built_in/families.h"

namespace solvent {
namespace {

// `unit` is the size of a typical cost.
void ExpectEveryEngineGives(const Reference& expected, const v1::Milp& milp, double unit = 1,
                            bool relax = false) {
  for (const v1::Engine engine : kEngines) {
    v1::SolveOptions options = WithEngine(engine);
    options.set_relax(relax);
    const v1::SolveResult result = SolveProgram(milp, options);
    ASSERT_EQ(result.status(), expected.status)
        << "engine " << engine << " " << milp.ShortDebugString();
    if (expected.status != v1::SOLVE_STATUS_OPTIMAL) continue;
    ASSERT_NEAR(result.objective(), expected.objective,
                1e-7 * unit + 1e-9 * std::abs(expected.objective))
        << "engine " << engine << " " << milp.ShortDebugString();
    ASSERT_TRUE(IsFeasible(milp, View(result.values()), relax));
  }
}

void Scale(double factor, v1::Milp& milp) {
  for (double& cost : *milp.mutable_objective()) cost *= factor;
}

TEST(AgreementTest, IntegerProgramsMatchEnumerationAtEveryScaleOfCosts) {
  ForSeeds(600, [](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    const double unit = std::pow(10, random.Index(22) - 9);
    Scale(unit, milp);
    ExpectEveryEngineGives(Enumerate(milp), milp, unit);
  });
}

TEST(AgreementTest, MixedProgramsMatchHighsAtEveryScaleOfCosts) {
  std::map<v1::SolveStatus, int> seen;
  ForSeeds(600, [&](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/false);
    const bool relax = random.Index(5) == 0;
    Reference expected = SolveWithHighs(milp, relax);
    ++seen[expected.status];
    if (expected.status == v1::SOLVE_STATUS_UNSPECIFIED) return;
    // HiGHS itself needs costs near 1.
    const double unit = std::pow(10, random.Index(22) - 9);
    Scale(unit, milp);
    expected.objective *= unit;
    ExpectEveryEngineGives(expected, milp, unit, relax);
  });
  EXPECT_GT(seen[v1::SOLVE_STATUS_INFEASIBLE], 10);
  EXPECT_GT(seen[v1::SOLVE_STATUS_UNBOUNDED], 10);
  EXPECT_LT(seen[v1::SOLVE_STATUS_UNSPECIFIED], seen[v1::SOLVE_STATUS_OPTIMAL] / 50);
}

TEST(AgreementTest, OneHugeCostDoesNotHideTheOthers) {
  ForSeeds(300, [](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    // Whole numbers, so that every total is exact.
    for (double& cost : *milp.mutable_objective()) cost = random.Index(9) - 4;
    for (int count = 1 + random.Index(2); count > 0; --count) {
      milp.set_objective(random.Index(VariableCount(milp)), random.Index(2) == 0 ? 1e14 : -1e14);
    }
    const Reference expected = Enumerate(milp);
    if (expected.status != v1::SOLVE_STATUS_OPTIMAL) return;
    for (const v1::Engine engine : kEngines) {
      ASSERT_EQ(SolveProgram(milp, WithEngine(engine)).objective(), expected.objective)
          << milp.ShortDebugString();
    }
  });
}

TEST(AgreementTest, BigMLinksMatchTheirTightForm) {
  ForSeeds(200, [](KeyedRandom& random) {
    const int sites = 2 + random.Index(4);
    const double demand = 1 + random.Index(20);
    v1::Milp milp;
    double best = kInfinity;
    std::vector<Term> supply;
    for (int i = 0; i < sites; ++i) {
      const int open = AddVariable(0, 1, true, random.Uniform(5, 50), milp);
      const int ship = AddVariable(0, kInfinity, false, random.Uniform(0.1, 3), milp);
      AddConstraint(-kInfinity, {{{open, -std::pow(10, 3 + random.Index(8))}, {ship, 1}}}, 0, milp);
      supply.push_back({ship, 1});
      best = std::min(best, milp.objective(open) + demand * milp.objective(ship));
    }
    AddConstraint(demand, supply, kInfinity, milp);
    ExpectEveryEngineGives({v1::SOLVE_STATUS_OPTIMAL, best}, milp);
  });
}

TEST(AgreementTest, KnapsacksWithTiesAndOddWeightsMatchHighs) {
  ForSeeds(200, [](KeyedRandom& random) {
    const int kind = random.Index(4);
    v1::Milp milp;
    milp.set_sense(random.Index(4) == 0 ? v1::SENSE_MINIMIZE : v1::SENSE_MAXIMIZE);
    DenseRow row;
    double total = 0;
    for (int items = 1 + random.Index(kind >= 2 ? 14 : 30); items > 0; --items) {
      // Normal weights; few distinct ones with zeros; then values that nearly equal the weights.
      const double weight = kind == 0 ? random.Normal(1, 0.75)
                                      : (kind == 1 ? random.Index(6) - 1 : random.Uniform(10, 100));
      row.coefficients.push_back(kind == 3 ? std::round(weight) : weight);
      total += row.coefficients.back();
      const double value =
          kind == 0
              ? random.Normal(1, 1)
              : (kind == 1 ? random.Index(4) : row.coefficients.back() + random.Uniform(0, 0.01));
      AddVariable(random.Index(20) == 0 ? 1 : 0, 1, true, value, milp);
    }
    const double limit = random.Uniform(-0.05, 1) * total;
    const bool covers = random.Index(4) == 0;
    row.lower = covers ? limit : -kInfinity;
    row.upper = covers ? kInfinity : limit;
    AddDenseRow(row, milp);
    const bool relax = random.Index(5) == 0;
    ExpectEveryEngineGives(SolveWithHighs(milp, relax), milp, 1, relax);
  });
}

TEST(AgreementTest, NetworksWithNegativeCyclesMatchHighs) {
  int by_the_routine = 0;
  ForSeeds(300, [&](KeyedRandom& random) {
    const int nodes = 2 + random.Index(8);
    const int arcs = 1 + random.Index(30);
    std::vector<DenseRow> rows(nodes, {.coefficients = std::vector<double>(arcs)});
    v1::Milp milp;
    milp.set_sense(random.Index(4) == 0 ? v1::SENSE_MAXIMIZE : v1::SENSE_MINIMIZE);
    std::vector<double> flow;
    for (int arc = 0; arc < arcs; ++arc) {
      const double lower = random.Index(6) == 0 ? random.Index(3) - 1 : 0;
      flow.push_back(lower + random.Index(2));
      AddVariable(lower, random.Index(12) == 0 ? kInfinity : lower + 1 + random.Index(3),
                  random.Index(2) == 0,
                  random.Index(2) == 0 ? random.Index(5) - 1 : random.Normal(0.5, 1), milp);
      rows[random.Index(nodes)].coefficients[arc] = 1;
      rows[random.Index(nodes)].coefficients[arc] -= random.Index(8) == 0 ? 0 : 1;
    }
    for (DenseRow& row : rows) {
      row.lower = row.upper = Dot(row.coefficients, flow) + (random.Index(30) == 0 ? 3 : 0);
      if (random.Index(5) == 0) row.upper += random.Index(2) == 0 ? 2 : kInfinity;
      AddDenseRow(row, milp);
    }
    ExpectEveryEngineGives(SolveWithHighs(milp), milp);
    by_the_routine += SolveProgram(milp).tier() == v1::TIER_NETWORK_FLOW ? 1 : 0;
  });
  EXPECT_GT(by_the_routine, 150);
}

TEST(AgreementTest, FacilityLocationMatchesHighsUnderCostsOfEitherSign) {
  ForSeeds(60, [](KeyedRandom& random) {
    v1::FacilityLocation spec;
    const v1::Task task = MakeFacilityLocation(spec, {random.Bits()})->base->task();
    std::vector<double> costs(task.cost_map().cost_count());
    for (int k = 0; k < costs.size(); ++k)
      costs[k] = random.Normal(1, 1) * (k < spec.facilities() ? 30 : 1);
    v1::Milp milp = task.milp();
    const std::vector<double> objective = ObjectiveFor(task, costs);
    milp.mutable_objective()->Assign(objective.begin(), objective.end());
    ExpectEveryEngineGives(SolveWithHighs(milp), milp);
  });
}

TEST(AgreementTest, ProgramsTooLargeForTheTableauMatchHighs) {
  int searched = 0;
  ForSeeds(40, [&](KeyedRandom& random) {
    // Independent blocks side by side, most of them linear.
    v1::Milp milp;
    while (VariableCount(milp) * RowCount(milp) <= 20'000) {
      const v1::Milp block = RandomMilp(random, /*bounded_integers=*/true);
      if (Enumerate(block).status != v1::SOLVE_STATUS_OPTIMAL) continue;
      const int first = VariableCount(milp);
      const bool integer = random.Index(6) == 0;
      for (int j = 0; j < VariableCount(block); ++j) {
        AddVariable(block.variable_lower(j), block.variable_upper(j), integer, block.objective(j),
                    milp);
      }
      for (int row = 0; row < RowCount(block); ++row) {
        std::vector<Term> terms;
        ForEachEntry(block.matrix(), row,
                     [&](int j, double value) { terms.push_back({first + j, value}); });
        AddConstraint(block.row_lower(row), terms, block.row_upper(row), milp);
      }
    }
    ExpectEveryEngineGives(SolveWithHighs(milp), milp);
    const v1::Tier tier = SolveProgram(milp).tier();
    searched += tier == v1::TIER_SIMPLEX || tier == v1::TIER_DEPTH_FIRST ? 1 : 0;
  });
  EXPECT_GT(searched, 30);
}

TEST(AgreementTest, ProgramsThatOutlastTheCheapTiersMatchHighs) {
  int escalated = 0;
  ForSeeds(4, [&](KeyedRandom& random) {
    v1::LotSizing spec;
    spec.set_products(8);
    spec.set_periods(8);
    const v1::Task task = MakeLotSizing(spec, {random.Bits()})->base->task();
    std::vector<double> costs(task.cost_map().cost_count());
    for (double& cost : costs) cost = random.Uniform(0.5, 1);
    v1::Milp milp = task.milp();
    const std::vector<double> objective = ObjectiveFor(task, costs);
    milp.mutable_objective()->Assign(objective.begin(), objective.end());
    ExpectEveryEngineGives(SolveWithHighs(milp), milp);
    const v1::Tier tier = SolveProgram(milp).tier();
    escalated += tier == v1::TIER_FULL_CBC || tier == v1::TIER_HIGHS ? 1 : 0;
  });
  EXPECT_GT(escalated, 1);
}

TEST(AgreementTest, GapsHoldAndBoundsAreTrue) {
  ForSeeds(300, [](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    milp.set_objective_constant(random.Normal(0, 10));
    const Reference expected = Enumerate(milp);
    if (expected.status != v1::SOLVE_STATUS_OPTIMAL) return;
    v1::SolveOptions options = WithEngine(kEngines[random.Index(kEngines.size())]);
    options.set_relative_gap(random.Index(2) * 0.3);
    options.set_absolute_gap(random.Index(2) * 1.5);
    const v1::SolveResult result = SolveProgram(milp, options);
    const double sign = MinimizingSign(milp);
    ASSERT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL);
    EXPECT_LE(sign * result.bound(), sign * expected.objective + 1e-8);
    EXPECT_LE(
        sign * (result.objective() - result.bound()),
        std::max(options.absolute_gap(), options.relative_gap() * std::abs(result.objective())) +
            1e-8);
  });
}

}  // namespace
}  // namespace solvent
