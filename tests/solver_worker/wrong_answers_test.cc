// The inputs and habits on which stock CBC gives a wrong answer, crashes or never ends.
#include <cmath>
#include <memory>
#include <thread>

#include "absl/time/clock.h"
#include "common/files.h"
#include "solvent/v1/trainer_service.pb.h"
#include "solver_worker/item_solver.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class WrongAnswersTest : public testing::TestWithParam<v1::Engine> {
 protected:
  static v1::SolveOptions Options() { return WithEngine(GetParam()); }
  static v1::SolveResult Solve(const v1::Milp& milp) { return SolveProgram(milp, Options()); }

  static void ExpectInvalid(const v1::Milp& milp, const std::string& words) {
    const v1::SolveResult result = Solve(milp);
    EXPECT_EQ(result.status(), v1::SOLVE_STATUS_INVALID);
    EXPECT_THAT(result.detail(), HasSubstr(words));
  }

  // Full of ties, and some hard enough for cuts and heuristics.
  static std::vector<v1::Milp> TiedPrograms() {
    std::vector<v1::Milp> programs;
    KeyedRandom random(7, Purpose::kTestTask);
    for (int i = 0; i < 60; ++i) {
      v1::Milp& milp = programs.emplace_back(RandomMilp(random, /*bounded_integers=*/true));
      for (double& cost : *milp.mutable_objective()) cost = random.Index(2);
    }
    for (int i = 0; i < 4; ++i) {
      v1::Milp& milp = programs.emplace_back();
      milp.set_sense(v1::SENSE_MAXIMIZE);
      for (int j = 0; j < 30; ++j) AddVariable(0, 1, true, 2 + random.Index(2), milp);
      for (int rows = 0; rows < 6; ++rows) {
        DenseRow row{-kInfinity, std::vector<double>(30), 6e6};
        for (double& weight : row.coefficients) weight = 1e4 * (10 + random.Index(80)) + 1;
        AddDenseRow(row, milp);
      }
    }
    // Over 100 rows and few costed integers: CBC would draw an objective from a shared generator.
    for (int i = 0; i < 2; ++i) {
      v1::Milp& milp = programs.emplace_back();
      for (int j = 0; j < 60; ++j) AddVariable(0, 1, true, j == 0 ? 1 : 0, milp);
      for (int row = 0; row < 110; ++row) {
        DenseRow pair{1, std::vector<double>(60), kInfinity};
        for (int k = 0; k < 3; ++k) pair.coefficients[random.Index(60)] = 1;
        if (row % 4 == 0) pair.upper = 1;
        AddDenseRow(pair, milp);
      }
    }
    return programs;
  }
};

INSTANTIATE_TEST_SUITE_P(Engines, WrongAnswersTest, testing::ValuesIn(kEngines),
                         [](const auto& info) { return v1::Engine_Name(info.param); });

TEST_P(WrongAnswersTest, ThreadsAndHistoryChangeNoAnswerEvenAmongTies) {
  const std::vector<v1::Milp> programs = TiedPrograms();
  std::vector<std::string> expected;
  expected.reserve(programs.size());
  for (const v1::Milp& milp : programs) expected.push_back(Solve(milp).SerializeAsString());
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&, thread] {
      ItemSolver solver;
      const std::atomic<bool> cancelled = false;
      for (const int i : KeyedRandom(thread, Purpose::kSampleOrder)
                             .Permutation(static_cast<int>(programs.size()))) {
        // After the opposite objective on the same prepared program.
        Objectives objectives;
        for (const double sign : {-1, 1}) {
          v1::Objective& objective = *objectives.Add();
          for (const double cost : programs[i].objective()) objective.add_coefficients(sign * cost);
        }
        const auto item =
            solver.Solve(std::make_shared<v1::Milp>(programs[i]), Options(), objectives, cancelled);
        EXPECT_EQ(item.results(1).SerializeAsString(), expected[i]) << "program " << i;
      }
    });
  }
}

TEST_P(WrongAnswersTest, TinyAndHugeCosts) {
  for (const double unit : {1e-9, 1e12, 1e25}) {
    v1::Milp milp = TinyKnapsack();
    for (double& cost : *milp.mutable_objective()) cost *= unit;
    EXPECT_THAT(Solve(milp).values(), ElementsAre(0, 1, 1)) << unit;
  }
}

TEST_P(WrongAnswersTest, OneOutlierAmongTheCosts) {
  v1::Milp milp = TinyKnapsack();
  AddVariable(0, 1, true, -1e18, milp);
  EXPECT_THAT(Solve(milp).values(), ElementsAre(0, 1, 1, 0));
}

TEST_P(WrongAnswersTest, OneOutlierUnderAGap) {
  v1::Milp milp = TinyKnapsack();
  AddVariable(0, 1, true, -1e13, milp);
  v1::SolveOptions options = Options();
  options.set_relative_gap(1e-4);
  EXPECT_EQ(SolveProgram(milp, options).objective(), 11);
}

TEST_P(WrongAnswersTest, InfeasibleIsNeverClaimedAgainstAnIncumbentThatPassesTheCheck) {
  v1::Milp milp;
  AddVariable(0, 5, true, 1, milp);
  AddDenseRow({1.0000005, {1}, 1.0000005}, milp);
  EXPECT_EQ(SolveProgram(milp, Options(), {{1.0}}).status(), v1::SOLVE_STATUS_FAILED);
}

TEST_P(WrongAnswersTest, CostsThatAreNotFinite) {
  for (const double cost : {std::nan(""), kInfinity}) {
    v1::Milp milp = TinyKnapsack();
    milp.set_objective(1, cost);
    ExpectInvalid(milp, "objective[1]");
  }
}

TEST_P(WrongAnswersTest, MatrixEntriesThatAreHugeOrNan) {
  for (const double value : {1e25, std::nan("")}) {
    v1::Milp milp = TinyKnapsack();
    milp.mutable_matrix()->set_values(2, value);
    ExpectInvalid(milp, "row[0], column[2]");
  }
}

TEST_P(WrongAnswersTest, NanRightHandSide) {
  v1::Milp milp = TinyKnapsack();
  milp.set_row_upper(0, std::nan(""));
  ExpectInvalid(milp, "row_upper[0] is nan");
}

TEST_P(WrongAnswersTest, BadIndexAndDuplicateEntry) {
  v1::Milp milp = TinyKnapsack();
  milp.mutable_matrix()->set_columns(2, 3);
  ExpectInvalid(milp, "names column 3");
  milp.mutable_matrix()->set_columns(2, 1);
  ExpectInvalid(milp, "no duplicates");
}

TEST_P(WrongAnswersTest, BoundsThatHoldNoValue) {
  v1::Milp no_integer = TinyKnapsack();
  AddVariable(0.2, 0.8, true, 1, no_integer);
  EXPECT_EQ(Solve(no_integer).status(), v1::SOLVE_STATUS_INFEASIBLE);
  v1::Milp crossed = TinyKnapsack();
  AddVariable(2, 1, false, 1, crossed);
  EXPECT_EQ(Solve(crossed).status(), v1::SOLVE_STATUS_INFEASIBLE);
}

TEST_P(WrongAnswersTest, Unbounded) {
  for (const bool integer : {false, true}) {
    v1::Milp milp;
    for (int j = 0; j < 2; ++j) AddVariable(0, kInfinity, integer, -1, milp);
    AddDenseRow({-kInfinity, {1, -1}, 1}, milp);
    EXPECT_EQ(Solve(milp).status(), v1::SOLVE_STATUS_UNBOUNDED);
  }
}

TEST_P(WrongAnswersTest, UnboundedRelaxationWithNoIntegerPoint) {
  v1::Milp milp;
  AddVariable(0, 5, true, 0, milp);
  AddVariable(0.1, 0.4, false, 0, milp);
  AddVariable(0, kInfinity, false, -1, milp);
  AddDenseRow({2, {1, 1}, 2}, milp);
  EXPECT_EQ(Solve(milp).status(), v1::SOLVE_STATUS_INFEASIBLE);
}

TEST_P(WrongAnswersTest, BigM) {
  v1::Milp milp;
  AddVariable(0, 1, true, 10, milp);
  AddVariable(0, kInfinity, false, 1, milp);
  AddDenseRow({-kInfinity, {-1e7, 1}, 0}, milp);
  AddDenseRow({1, {0, 1}, kInfinity}, milp);
  EXPECT_THAT(Solve(milp).values(), ElementsAre(1, 1));
}

TEST_P(WrongAnswersTest, ParityOverFreeIntegers) {
  v1::Milp milp;
  for (int j = 0; j < 2; ++j) AddVariable(-kInfinity, kInfinity, true, 0, milp);
  AddDenseRow({1, {2, -2}, 1}, milp);
  EXPECT_EQ(Solve(milp).status(), v1::SOLVE_STATUS_INFEASIBLE);
}

TEST_P(WrongAnswersTest, TimeLimitCountsElapsedTimeNotTheCpuOfOtherThreads) {
  v1::SolveOptions options = Options();
  options.set_time_limit_seconds(0.3);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      const absl::Time start = absl::Now();
      const v1::SolveResult result = SolveProgram(MarketSplit(), options);
      EXPECT_GE(absl::Now() - start, absl::Seconds(0.3));
      EXPECT_EQ(result.limit(), v1::LIMIT_TIME);
    });
  }
}

TEST_P(WrongAnswersTest, NodeLimitGivesTheSamePointAndABoundEachTime) {
  v1::SolveOptions options = Options();
  options.set_node_limit(3000);
  const v1::SolveResult result = SolveProgram(MarketSplit(), options);
  EXPECT_EQ(result.status(), v1::SOLVE_STATUS_LIMIT);
  EXPECT_EQ(result.limit(), v1::LIMIT_NODES);
  EXPECT_NEAR(result.nodes(), 3000, 10);
  EXPECT_TRUE(IsFeasible(MarketSplit(), View(result.values()), false));
  EXPECT_NEAR(result.bound(), 100, 1e-6);
  EXPECT_EQ(SolveProgram(MarketSplit(), options).SerializeAsString(), result.SerializeAsString());
}

TEST_P(WrongAnswersTest, CancellingStopsASolveThatWouldNotEnd) {
  Objectives objectives;
  *objectives.Add()->mutable_coefficients() = MarketSplit().objective();
  std::atomic<bool> cancelled = false;
  const std::jthread canceller([&] {
    absl::SleepFor(absl::Milliseconds(300));
    cancelled = true;
  });
  const auto item = ItemSolver().Solve(std::make_shared<v1::Milp>(MarketSplit()), Options(),
                                       objectives, cancelled);
  EXPECT_EQ(item.results(0).limit(), v1::LIMIT_CANCELLED);
}

TEST_P(WrongAnswersTest, AnIncumbentWinsTiesAndIsIgnoredIfInfeasible) {
  v1::Milp milp = TinyKnapsack();
  EXPECT_THAT(SolveProgram(milp, Options(), {{1, 1, 1}}).values(), ElementsAre(0, 1, 1));
  milp.set_objective(0, 11);
  EXPECT_THAT(SolveProgram(milp, Options(), {{1, 0, 0}}).values(), ElementsAre(1, 0, 0));
  EXPECT_THAT(SolveProgram(milp, Options(), {{0, 1, 1}}).values(), ElementsAre(0, 1, 1));
}

TEST(TiersTest, ACutGeneratorThatThrowsDoesNotFailTheSolve) {
  const auto request = Parse<v1::SolveRequest>(*ReadFile("fixtures/cover_cuts_throw.txtpb"));
  const v1::SolveResult result = SolveProgram(request.milp(), {}, View(request.incumbent()));
  ASSERT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << result.detail();
  EXPECT_NEAR(result.objective(), SolveWithHighs(request.milp()).objective, 1e-6);
}

TEST(TiersTest, TheEngineOptionChoosesTheFirstTier) {
  EXPECT_EQ(SolveProgram(TinyKnapsack()).tier(), v1::TIER_KNAPSACK);
  EXPECT_EQ(SolveProgram(TinyKnapsack(), WithEngine(v1::ENGINE_GENERAL)).tier(),
            v1::TIER_DEPTH_FIRST);
  EXPECT_EQ(SolveProgram(TinyKnapsack(), WithEngine(v1::ENGINE_CBC)).tier(), v1::TIER_LIGHT_CBC);
  EXPECT_EQ(SolveProgram(TinyKnapsack(), WithEngine(v1::ENGINE_HIGHS)).tier(), v1::TIER_HIGHS);
}

TEST(TiersTest, FirstTierSkipsThoseBeforeIt) {
  v1::SolveOptions options;
  for (const v1::Tier tier : {v1::TIER_DEPTH_FIRST, v1::TIER_FULL_CBC, v1::TIER_HIGHS}) {
    options.set_first_tier(tier);
    const v1::SolveResult result = SolveProgram(TinyKnapsack(), options);
    EXPECT_EQ(result.tier(), tier);
    EXPECT_EQ(result.objective(), 11);
  }
  // The default engine has no such tier.
  options.set_first_tier(v1::TIER_LIGHT_CBC);
  EXPECT_EQ(SolveProgram(TinyKnapsack(), options).tier(), v1::TIER_KNAPSACK);
}

TEST(TiersTest, AKnapsackTellsApartRatiosThatAreEqualInSinglePrecision) {
  // Few items are ordered by counting, and many by sorting.
  for (const int count : {40, 100}) {
    v1::Milp milp;
    milp.set_sense(v1::SENSE_MAXIMIZE);
    const auto rank = [&](int j) { return j * 7 % count; };
    for (int j = 0; j < count; ++j) AddVariable(0, 1, false, 1 + 1e-10 * rank(j), milp);
    AddDenseRow({-kInfinity, std::vector<double>(count, 1), 5}, milp);
    const v1::SolveResult result = SolveProgram(milp);
    EXPECT_EQ(result.tier(), v1::TIER_KNAPSACK);
    for (int j = 0; j < count; ++j) EXPECT_EQ(result.values(j), rank(j) >= count - 5 ? 1 : 0) << j;
  }
}

TEST(TiersTest, AKnapsackThatBoundsCannotPruneIsSolvedByTheTable) {
  // Value is weight + 10, so the optimum takes as many items as fit, and fills the capacity.
  v1::Milp milp;
  milp.set_sense(v1::SENSE_MAXIMIZE);
  DenseRow row{-kInfinity, {}, 4000};
  for (int j = 0; j < 100; ++j)
    AddVariable(0, 1, true, row.coefficients.emplace_back(100 + j) + 10, milp);
  AddDenseRow(row, milp);
  const v1::SolveResult result = SolveProgram(milp);
  EXPECT_EQ(result.tier(), v1::TIER_KNAPSACK);
  EXPECT_EQ(result.nodes(), 20'000);
  EXPECT_EQ(result.objective(), 4000 + 34 * 10);
}

}  // namespace
}  // namespace solvent
