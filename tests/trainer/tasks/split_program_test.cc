#include "trainer/tasks/scenarios/split_program.h"

#include <cmath>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/solving/split_solves.h"

namespace solvent {
namespace {

constexpr int kDepots = 4;

struct Shape {
  bool maximizes = false;
  bool whole_stocks = false;
  bool may_fall_short = true;
};

// Depots are stocked in advance, and each of six scenarios ships from them to five customers.
Program Distribution(KeyedRandom& random, Shape shape) {
  v1::Task task;
  v1::Milp& milp = *task.mutable_milp();
  milp.set_sense(shape.maximizes ? v1::SENSE_MAXIMIZE : v1::SENSE_MINIMIZE);
  milp.set_objective_constant(100);
  const auto add = [&](double cost, bool integer = false) {
    return AddVariable(0, kInfinity, integer, MinimizingSign(milp) * cost, milp);
  };
  for (int depot = 0; depot < kDepots; ++depot) add(random.Uniform(1, 2), shape.whole_stocks);
  AddDenseRow({-kInfinity, {1, 1, 0, 0}, 30}, milp);
  for (int scenario = 0; scenario < 6; ++scenario) {
    std::vector<std::vector<Term>> shipped(kDepots);
    for (int depot = 0; depot < kDepots; ++depot) shipped[depot].push_back({depot, -1});
    for (int customer = 0; customer < 5; ++customer) {
      std::vector<Term> received;
      for (std::vector<Term>& from : shipped)
        from.push_back(received.emplace_back(add(random.Uniform(0, 0.5)), 1));
      if (shape.may_fall_short) received.push_back({add(1.5), 1});
      AddConstraint(random.Uniform(5, 25), received, kInfinity, milp);
    }
    for (const std::vector<Term>& from : shipped) AddConstraint(-kInfinity, from, 0, milp);
  }
  std::vector<double> objective(milp.objective().begin(), milp.objective().end());
  return {Share(std::move(task)), std::move(objective)};
}

struct Outcome {
  v1::SolveResult result;
  // Whether the whole program went to the pool after all.
  bool fell_back = false;
};

Outcome SolveSplit(const Program& whole, int threads) {
  Metrics metrics;
  const auto pool = *SolverPool::Create({.local_threads = threads}, metrics);
  PoolLane lane(*pool, "test", {});
  std::vector<SplitRequest> requests;
  if (std::optional<SplitProgram> split = SplitProgram::Of(whole, kDepots, /*relax=*/false))
    requests.push_back({*std::move(split), {1, 1, 0, 0}});
  Outcome outcome;
  const auto results = SolveInParts(std::move(requests), {}, lane, [&](Ticket& ticket) {
    outcome.fell_back |= ticket.entries.front().item.task == whole.task;
    return lane.Wait(ticket);
  });
  outcome.result = results->at(0);
  return outcome;
}

TEST(SplitProgramTest, ItsOptimumIsTheWholeProgramsOnAnyThreads) {
  ForSeeds(12, [](KeyedRandom& random) {
    const Program whole = Distribution(
        random, {.maximizes = random.Index(2) == 0, .whole_stocks = random.Index(2) == 0});
    const v1::Milp& milp = whole.task->milp();
    const auto [result, fell_back] = SolveSplit(whole, 1);
    EXPECT_FALSE(fell_back);
    EXPECT_TRUE(IsFeasible(milp, View(result.values()), /*relax=*/false));
    EXPECT_NEAR(result.objective(), SolveWithHighs(milp).objective, 1e-4);
    EXPECT_EQ(SolveSplit(whole, 3).result.SerializeAsString(), result.SerializeAsString());
  });
}

TEST(SplitProgramTest, CommitmentsThatLeaveAPartInfeasibleSendItToBeSolvedWhole) {
  KeyedRandom random(0, Purpose::kTestTask);
  const Program whole = Distribution(random, {.may_fall_short = false});
  const auto [result, fell_back] = SolveSplit(whole, 2);
  EXPECT_TRUE(fell_back);
  EXPECT_NEAR(result.objective(), SolveWithHighs(whole.task->milp()).objective, 1e-6);
}

TEST(SplitProgramTest, ItNeedsLinearPartsWithNothingInCommon) {
  KeyedRandom random(0, Purpose::kTestTask);
  const Program whole = Distribution(random, {});
  const auto parts_of = [&](const v1::Task& task, bool relax) {
    const auto split = SplitProgram::Of({Share(task), whole.objective}, kDepots, relax);
    return split ? split->part_count() : 0;
  };
  v1::Task task = whole.task->task();
  task.mutable_milp()->set_integer(kDepots, true);
  EXPECT_EQ(parts_of(task, /*relax=*/false), 0);
  EXPECT_EQ(parts_of(task, /*relax=*/true), 6);
  AddDenseRow({0, std::vector(whole.objective.size(), 1.0), 1e6}, *task.mutable_milp());
  EXPECT_EQ(parts_of(task, /*relax=*/true), 0);
}

}  // namespace
}  // namespace solvent
