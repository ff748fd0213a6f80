#include <atomic>
#include <cmath>
#include <memory>
#include <string>

#include "gmock/gmock.h"
#include "solver_worker/basis.h"
#include "solver_worker/item_solver.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

// Products share a machine over the weeks, and what is not made in time is bought at a penalty.
v1::Milp Production(KeyedRandom& random, double penalty) {
  constexpr int kWeeks = 20;
  v1::Milp milp;
  std::vector<std::vector<Term>> machine(kWeeks);
  for (int product = 0; product < 12; ++product) {
    const double hours = random.Uniform(1, 2);
    std::vector<Term> balance;
    for (std::vector<Term>& week : machine) {
      const int make = AddVariable(0, kInfinity, false, random.Uniform(5, 10), milp);
      const int stock = AddVariable(0, kInfinity, false, random.Uniform(0.2, 0.5), milp);
      const int buy = AddVariable(0, kInfinity, false, penalty, milp);
      balance.insert(balance.end(), {{make, 1}, {stock, -1}, {buy, 1}});
      const double demand = random.Uniform(0, 100);
      AddConstraint(demand, balance, demand, milp);
      balance = {{stock, 1}};
      week.push_back({make, hours});
    }
  }
  for (const std::vector<Term>& week : machine) AddConstraint(-kInfinity, week, 950, milp);
  return milp;
}

v1::Objective Drifted(const v1::Milp& milp, KeyedRandom& random) {
  v1::Objective objective;
  for (const double cost : milp.objective())
    objective.add_coefficients(cost * random.Normal(1, 0.005));
  return objective;
}

v1::ItemResult SolveAll(const v1::Milp& milp, std::initializer_list<v1::Objective> objectives,
                        v1::Engine engine = v1::ENGINE_AUTO) {
  v1::SolveOptions options = WithEngine(engine);
  options.set_return_basis(true);
  const std::atomic<bool> cancelled = false;
  return ItemSolver().Solve(std::make_shared<v1::Milp>(milp), options,
                            {objectives.begin(), objectives.end()}, cancelled);
}

TEST(WarmStartTest, ABasisSavesWorkAndKeepsTheOptimum) {
  ForSeeds(3, [](KeyedRandom& random) {
    const v1::Milp milp = Production(random, 50);
    for (const v1::Engine engine : kEngines) {
      v1::Objective next = Drifted(milp, random);
      const v1::SolveResult cold = SolveAll(milp, {next}, engine).results(0);
      next.set_basis(SolveAll(milp, {Drifted(milp, random)}, engine).results(0).basis());
      const v1::SolveResult warm = SolveAll(milp, {next}, engine).results(0);
      EXPECT_NEAR(warm.objective(), cold.objective(), 1e-9 * cold.objective());
      EXPECT_LT(warm.work(), cold.work() / 3) << v1::Engine_Name(engine);
    }
  });
}

TEST(WarmStartTest, StartingFromThePreviousObjectiveEqualsSendingItsBasis) {
  KeyedRandom random(0, Purpose::kTestTask);
  const v1::Milp milp = Production(random, 50);
  const v1::Objective first = Drifted(milp, random);
  v1::Objective chained = Drifted(milp, random);
  v1::Objective sent = chained;
  // Without the flag, an objective is solved as if it came alone.
  EXPECT_EQ(SolveAll(milp, {first, sent}).results(1).SerializeAsString(),
            SolveAll(milp, {sent}).results(0).SerializeAsString());
  chained.set_starts_from_previous(true);
  const v1::ItemResult both = SolveAll(milp, {first, chained});
  sent.set_basis(both.results(0).basis());
  EXPECT_EQ(both.results(1).SerializeAsString(),
            SolveAll(milp, {sent}).results(0).SerializeAsString());
}

TEST(WarmStartTest, ASearchKeepsThePreviousPointWhereABoundProvesItOptimal) {
  KeyedRandom random(0, Purpose::kTestTask);
  v1::Milp milp;
  for (int j = 0; j < 12; ++j) AddVariable(0, 1, /*integer=*/true, 0, milp);
  AddDenseRow({3, std::vector(12, 1.0), 3}, milp);
  v1::Objective first;
  v1::Objective tied;
  for (int j = 0; j < 12; ++j) {
    first.add_coefficients(random.Uniform(1, 2));
    tied.add_coefficients(1);
  }
  const v1::ItemResult apart = SolveAll(milp, {first, tied});
  EXPECT_THAT(apart.results(1).values(),
              testing::Not(testing::ElementsAreArray(apart.results(0).values())));
  tied.set_starts_from_previous(true);
  const v1::ItemResult chained = SolveAll(milp, {first, tied});
  EXPECT_THAT(chained.results(1).values(), testing::ElementsAreArray(apart.results(0).values()));
}

TEST(WarmStartTest, AnyBytesAsABasisGiveTheOptimum) {
  ForSeeds(12, [](KeyedRandom& random) {
    const v1::Milp milp = Production(random, 50);
    v1::Objective objective = Drifted(milp, random);
    const double optimum = SolveAll(milp, {objective}).results(0).objective();
    // As many basic entries as rows, so that it is used, though it is singular and infeasible.
    Basis basis(VariableCount(milp) + RowCount(milp));
    for (BasisStatus& status : basis) status = static_cast<BasisStatus>((2 + random.Index(3)) % 4);
    const std::vector<int> order = random.Permutation(static_cast<int>(basis.size()));
    for (int i = 0; i < RowCount(milp); ++i) basis[order[i]] = BasisStatus::kBasic;
    for (const std::string& bytes : {PackBasis(basis), std::string("too short")}) {
      objective.set_basis(bytes);
      EXPECT_NEAR(SolveAll(milp, {objective}, kEngines[random.Index(4)]).results(0).objective(),
                  optimum, 1e-9 * optimum);
    }
  });
}

TEST(WarmStartTest, APackedBasisReadsBackAndSmallProgramsReturnNone) {
  const Basis basis = {BasisStatus::kAtLower, BasisStatus::kBasic, BasisStatus::kBetween,
                       BasisStatus::kAtUpper, BasisStatus::kBasic};
  EXPECT_EQ(PackBasis(basis), "\x87\x01");
  EXPECT_EQ(UnpackBasis("\x87\x01", 3, 2), basis);
  EXPECT_THAT(UnpackBasis("\x87\x01", 4, 1), testing::IsEmpty());
  v1::Objective objective;
  *objective.mutable_coefficients() = TinyKnapsack().objective();
  EXPECT_EQ(SolveAll(TinyKnapsack(), {objective}, v1::ENGINE_CBC).results(0).basis(), "");
}

TEST(PenaltyTest, ALargePenaltyAddsNoSecondSolve) {
  ForSeeds(3, [](KeyedRandom& random) {
    KeyedRandom same = random;
    const std::int64_t usual = SolveProgram(Production(same, 1e3)).work();
    for (const double penalty : {1e7, 1e9}) {
      same = random;
      v1::Milp milp = Production(same, penalty);
      // A prediction that happens to be near zero.
      milp.set_objective(0, 1e-5);
      const v1::SolveResult result = SolveProgram(milp);
      EXPECT_NEAR(result.objective(), SolveWithHighs(milp).objective, 1e-11 * result.objective());
      EXPECT_LT(result.work(), usual * 5 / 4);
    }
  });
}

}  // namespace
}  // namespace solvent
