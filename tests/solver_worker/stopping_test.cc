#include <sys/wait.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <thread>

#include "common/child_process.h"
#include "common/files.h"
#include "gmock/gmock.h"
#include "solver_worker/engines/engines.h"
#include "tests/support/programs.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

void SpinForEver() {
  for (const std::atomic<bool> stop = false; !stop;) {
  }
}

bool RunWithin(Limits& limits, absl::FunctionRef<void()> work) {
  return RunInChild([&] { return limits.Interrupted(); }, work);
}

bool HasChild() { return waitpid(-1, nullptr, WNOHANG) >= 0 || errno != ECHILD; }

v1::SolveOptions WithTimeLimit(double seconds) {
  v1::SolveOptions options = WithEngine(v1::ENGINE_HIGHS);
  options.set_time_limit_seconds(seconds);
  return options;
}

TEST(ChildProcessTest, WhatAChildWritesReachesItsParent) {
  const std::atomic<bool> cancelled = false;
  Limits limits({}, cancelled);
  const SharedMemory memory(sizeof(int));
  EXPECT_TRUE(RunWithin(limits, [&] { memory.As<int>()[0] = 7; }));
  EXPECT_EQ(memory.As<int>()[0], 7);
  EXPECT_FALSE(HasChild());
}

TEST(ChildProcessTest, ATimeLimitEndsAChildThatNeverReturns) {
  const std::atomic<bool> cancelled = false;
  Limits limits(WithTimeLimit(0.05), cancelled);
  EXPECT_FALSE(RunWithin(limits, SpinForEver));
  EXPECT_EQ(limits.fired(), v1::LIMIT_TIME);
  EXPECT_FALSE(HasChild());
}

TEST(ChildProcessTest, SoDoesACancellation) {
  std::atomic<bool> cancelled = false;
  Limits limits({}, cancelled);
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    cancelled = true;
  });
  EXPECT_FALSE(RunWithin(limits, SpinForEver));
  EXPECT_EQ(limits.fired(), v1::LIMIT_CANCELLED);
  EXPECT_FALSE(HasChild());
}

TEST(ChildProcessTest, ASilentChildEndsWithNoLimit) {
  const std::atomic<bool> cancelled = false;
  Limits limits({}, cancelled);
  EXPECT_FALSE(RunWithin(limits, [] {
    EndUnlessCalledAgainWithin(0.05);
    SpinForEver();
  }));
  EXPECT_EQ(limits.fired(), v1::LIMIT_UNSPECIFIED);
}

// The escalation would settle these before HiGHS saw them.
TEST(StoppingTest, HighsReturnsFromProgramsThatSendItIntoALoop) {
  for (const Path file : {"int_bounds-1e9-seed7.lp", "int_wide-1e12-seed11.lp"}) {
    const v1::Milp milp =
        *ReadModelFile(file.string(), *ReadFile("fixtures/faults/large-numbers" / file));
    const PreparedMilp program(milp, /*relax=*/false);
    const std::atomic<bool> cancelled = false;
    Limits limits(WithTimeLimit(0.2), cancelled);
    Search search(program, View(milp.objective()), {}, limits);
    SolveWithHighs(search);
    EXPECT_FALSE(HasChild()) << file;
  }
}

TEST(StoppingTest, HighsKeepsItsBestPointAndBoundWhenItIsStopped) {
  // A busy machine may need several tries to reach the first point.
  v1::SolveResult result;
  for (int factor = 1; result.values().empty() && factor < 200; factor *= 2)
    result = SolveProgram(MarketSplit(), WithTimeLimit(0.3 * factor));
  EXPECT_EQ(result.limit(), v1::LIMIT_TIME);
  EXPECT_EQ(result.tier(), v1::TIER_HIGHS);
  EXPECT_TRUE(IsFeasible(MarketSplit(), View(result.values()), /*relax=*/false));
  EXPECT_LT(result.bound(), result.objective());
}

TEST(StoppingTest, ALimitThatDoesNotFireChangesNoAnswer) {
  ForSeeds(30, [](KeyedRandom& random) {
    const v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    EXPECT_EQ(SolveProgram(milp, WithTimeLimit(100)).SerializeAsString(),
              SolveProgram(milp, WithEngine(v1::ENGINE_HIGHS)).SerializeAsString());
  });
}

// The sixth variable is in no row and has no upper bound, but its cost is lost in the tolerances.
TEST(StoppingTest, CbcDoesNotRaiseAnIntegerForEver) {
  v1::Milp milp;
  milp.set_sense(v1::SENSE_MAXIMIZE);
  const std::array<double, 11> lower = {-2, -2, 1, -1, -1, 1, 1, -2, -2, 1, 1};
  const std::array<double, 11> upper = {-1, 1, 4, 0, 1, kInfinity, 1, -2, 1, 1, 4};
  const std::array costs = {.207,  1.408, .471,  .848, -.204, 1e-300,
                            -.643, -.854, -.996, .639, -.819};
  const std::string_view is_integer = "01010110101";
  for (int j = 0; j < costs.size(); ++j)
    AddVariable(lower[j], upper[j], is_integer[j] == '1', costs[j], milp);
  AddDenseRow({-1, {0, 0, 0, -1, -0.5, 0, -0.25, 1, 0, 0, 0.25}, kInfinity}, milp);
  AddDenseRow({9, {2, 4, 0, -4, 3, 0, 2, -4, -1, 4, 0}, 9}, milp);
  AddDenseRow({-kInfinity, {0, -0.75, 0, 0, 0.5, 0, -0.75, 0, -0.25, -1.25, 0.75}, 0.5}, milp);
  AddDenseRow({-6.75, {-0.5, -0.75, -0.75, 0, 0, 0, 0, 1.25, 0, 0, -1}, kInfinity}, milp);
  for (const v1::Engine engine : kEngines)
    EXPECT_THAT(SolveProgram(milp, WithEngine(engine)).status(),
                testing::AnyOf(v1::SOLVE_STATUS_UNBOUNDED, v1::SOLVE_STATUS_OPTIMAL));
}

}  // namespace
}  // namespace solvent
