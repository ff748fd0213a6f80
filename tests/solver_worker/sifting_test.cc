// Programs with far more variables than rows.
#include <array>
#include <atomic>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "solver_worker/engines/engines.h"
#include "solver_worker/item_solver.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

constexpr int kRows = 40;

// It has rows of every kind around a point that is feasible, and variables with every kind of
// bound.
v1::Milp WideProgram(KeyedRandom& random) {
  v1::Milp milp;
  milp.set_sense(random.Index(2) == 0 ? v1::SENSE_MINIMIZE : v1::SENSE_MAXIMIZE);
  std::vector<double> point;
  for (int j = 0; j < 6000; ++j) {
    const int kind = j < 3 ? 4 : random.Index(4);
    const double lower = std::array{0.0, 0.0, -1.0, -kInfinity, -kInfinity}[kind];
    const double upper = std::array{1.0, kInfinity, 2.0, 0.5, kInfinity}[kind];
    const double cost = std::array{random.Uniform(-0.1, 1), random.Uniform(2, 3),
                                   random.Uniform(-1, 1), -random.Uniform(2, 3), 0.0}[kind];
    AddVariable(lower, upper, /*integer=*/false, MinimizingSign(milp) * cost, milp);
    point.push_back(random.Uniform(0, 0.5));
  }
  for (int row = 0; row < kRows; ++row) {
    std::vector<double> entries(point.size());
    for (double& entry : entries) entry = random.Uniform(-1, 1);
    const double activity = Dot(entries, point);
    AddDenseRow(
        {row % 3 == 0 ? -kInfinity : activity, entries, row % 3 == 1 ? kInfinity : activity}, milp);
  }
  return milp;
}

v1::SolveResult SolveFrom(const v1::Milp& milp, const std::string& basis = "") {
  v1::SolveOptions options;
  options.set_return_basis(true);
  Objectives objectives;
  *objectives.Add()->mutable_coefficients() = milp.objective();
  objectives[0].set_basis(basis);
  const std::atomic<bool> cancelled = false;
  return ItemSolver()
      .Solve(std::make_shared<v1::Milp>(milp), options, objectives, cancelled)
      .results(0);
}

void ExpectSiftedOptimum(const v1::Milp& milp, const v1::SolveResult& result) {
  const double optimum = SolveWithHighs(milp).objective;
  EXPECT_EQ(result.tier(), v1::TIER_SIMPLEX);
  EXPECT_NEAR(result.objective(), optimum, 1e-8 * std::abs(optimum));
}

TEST(SiftingTest, ItFindsTheOptimumColdOrFromAnyBasisAndAGoodOneSavesWork) {
  ForSeeds(3, [](KeyedRandom& random) {
    v1::Milp milp = WideProgram(random);
    ASSERT_TRUE(IsWide(PreparedMilp(milp, /*relax=*/false)));
    const v1::SolveResult cold = SolveFrom(milp);
    ExpectSiftedOptimum(milp, cold);

    for (double& cost : *milp.mutable_objective()) cost *= random.Normal(1, 0.01);
    const v1::SolveResult warm = SolveFrom(milp, cold.basis());
    ExpectSiftedOptimum(milp, warm);
    EXPECT_LT(warm.work(), cold.work() / 2);

    milp.set_row_lower(2, milp.row_lower(2) + 200);
    milp.set_row_upper(2, milp.row_lower(2));
    ExpectSiftedOptimum(milp, SolveFrom(milp, cold.basis()));
  });
}

TEST(SiftingTest, ADiveClosesAGap) {
  // Each of 40 jobs starts at some time on one of three machines, and pays the prices while it
  // runs.
  constexpr int kSlots = 120;
  KeyedRandom random(0, Purpose::kTestTask);
  v1::Milp milp;
  std::vector<std::vector<std::vector<Term>>> machines(3, std::vector<std::vector<Term>>(kSlots));
  for (int job = 0; job < 40; ++job) {
    const int length = 15 + random.Index(20);
    const double need = 5 + random.Index(20);
    std::vector<Term> starts;
    for (std::vector<std::vector<Term>>& slots : machines) {
      for (int start = 0; start + length <= kSlots; ++start) {
        const int j = AddVariable(0, 1, /*integer=*/true, 0, milp);
        starts.push_back({j, 1});
        for (int slot = start; slot < start + length; ++slot) {
          slots[slot].push_back({j, need});
          milp.set_objective(j, milp.objective(j) + need * (5 + std::sin(slot / 15.0)));
        }
      }
    }
    AddConstraint(1, starts, 1, milp);
  }
  for (const std::vector<std::vector<Term>>& slots : machines) {
    for (const std::vector<Term>& load : slots) AddConstraint(-kInfinity, load, 100, milp);
  }
  v1::SolveOptions options;
  options.set_relative_gap(0.02);
  const v1::SolveResult result = SolveProgram(milp, options);
  EXPECT_EQ(result.tier(), v1::TIER_SIMPLEX);
  EXPECT_TRUE(IsFeasible(milp, View(result.values()), /*relax=*/false));
  EXPECT_LE(0.98 * result.objective(), SolveWithHighs(milp, /*relax=*/true).objective);
}

TEST(SiftingTest, AProgramWithNoOptimumIsCalledSo) {
  KeyedRandom random(0, Purpose::kTestTask);
  v1::Milp milp = WideProgram(random);
  v1::Milp unbounded = milp;
  AddVariable(0, kInfinity, /*integer=*/false, -MinimizingSign(milp), unbounded);
  EXPECT_EQ(SolveFrom(unbounded).status(), v1::SOLVE_STATUS_UNBOUNDED);
  const std::vector<Term> pair = {{0, 1}, {1, 1}};
  AddConstraint(1, pair, kInfinity, milp);
  AddConstraint(-kInfinity, pair, 0, milp);
  EXPECT_EQ(SolveFrom(milp).status(), v1::SOLVE_STATUS_INFEASIBLE);
}

TEST(SharedPreparationsTest, ALargeProgramIsPreparedOnceWhileAnyoneHoldsIt) {
  v1::Milp milp;
  for (int j = 0; j < 1000; ++j) AddVariable(0, 1, /*integer=*/true, 1, milp);
  for (int row = 0; row < 500; ++row) AddDenseRow({0, std::vector(1000, 1.0), 7}, milp);
  SharedPreparations shared;
  std::shared_ptr<const PreparedMilp> exact = shared.Of(milp, /*relax=*/false);
  EXPECT_EQ(shared.Of(milp, /*relax=*/false), exact);
  EXPECT_TRUE(shared.Of(milp, /*relax=*/true)->integers.empty());
  exact.reset();
  milp.set_row_upper(0, 3);
  EXPECT_EQ(shared.Of(milp, /*relax=*/false)->row_upper[0], 3);
}

}  // namespace
}  // namespace solvent
