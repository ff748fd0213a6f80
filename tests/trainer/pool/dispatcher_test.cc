// The test plays the workers, so it decides exactly who answers or dies, and when.
#include "trainer/pool/dispatcher.h"

#include <thread>

#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using WorkerPtr = std::shared_ptr<Dispatcher::Worker>;

WorkItem KnapsackItem() {
  WorkItem item{Share(TaskOf(TinyKnapsack()))};
  *item.objectives.Add()->mutable_coefficients() = TinyKnapsack().objective();
  return item;
}

v1::ItemResult RightAnswer(double seconds) {
  auto answer = Parse<v1::ItemResult>(
      "results { status: SOLVE_STATUS_OPTIMAL values: [0, 1, 1] objective: 11 }");
  answer.set_seconds(seconds);
  return answer;
}

class DispatcherTest : public testing::Test {
 protected:
  WorkerPtr Join(int threads = 1) {
    return pool_.AddWorker({std::to_string(++joined_), "", threads, /*remote=*/true});
  }

  WorkerPtr JoinYielding() {
    return pool_.AddWorker({.id = std::to_string(++joined_), .remote = true, .can_yield = true});
  }

  std::shared_ptr<Ticket> Submit(int items, Urgency urgency = Urgency::kNow, Lane* lane = nullptr) {
    return pool_.Submit(lane != nullptr ? *lane : lane_, std::vector(items, KnapsackItem()),
                        urgency);
  }

  std::shared_ptr<Batch> Take(const WorkerPtr& worker) {
    return pool_.NextOrder(*worker).value_or(Dispatcher::Order()).batch;
  }

  void Answer(const WorkerPtr& worker, const std::shared_ptr<Batch>& batch, double seconds = 1) {
    v1::BatchResult result;
    for (int i = 0; i < batch->slots.size(); ++i) *result.add_items() = RightAnswer(seconds);
    pool_.Deliver(*worker, *batch, result);
  }

  // Lets the lane learn how long its solves take.
  void Measure(const WorkerPtr& worker, double seconds) {
    Submit(1);
    Answer(worker, Take(worker), seconds);
  }

  Metrics metrics_;
  Dispatcher pool_{metrics_};
  Lane& lane_ = pool_.OpenLane("test");
  int joined_ = 0;
};

TEST_F(DispatcherTest, AWaitForAnyEndsWithTheFirstAnswer) {
  const WorkerPtr slow = Join();
  const std::shared_ptr<Ticket> first = Submit(1);
  const WorkerPtr quick = Join();
  const std::shared_ptr<Ticket> second = Submit(1);
  const std::vector<Ticket*> both = {first.get(), second.get()};
  EXPECT_TRUE(absl::IsDeadlineExceeded(pool_.WaitForAny(both, absl::InfinitePast())));
  Answer(quick, Take(quick));
  EXPECT_TRUE(pool_.WaitForAny(both, absl::InfiniteFuture()).ok());
  EXPECT_FALSE(pool_.HasEnded(*first));
}

TEST_F(DispatcherTest, AnOraclesItemsGoToItsWorkersAloneAndHoldUpNoOthers) {
  v1::Task task = TaskOf(TinyKnapsack());
  task.mutable_milp()->mutable_oracle()->set_name("tour");
  WorkItem item = KnapsackItem();
  item.task = Share(task);
  const WorkerPtr engines = Join();
  const WorkerPtr other = pool_.AddWorker({.id = "other", .remote = true, .oracle = "packing"});
  const std::shared_ptr<Ticket> tours =
      pool_.Submit(pool_.OpenLane("tours"), {item}, Urgency::kNow);
  EXPECT_TRUE(pool_.LacksWorkers("tours"));
  const std::shared_ptr<Ticket> knapsacks = Submit(2);
  for (int i = 0; i < 2; ++i) Answer(engines, Take(engines));
  EXPECT_TRUE(pool_.HasEnded(*knapsacks));
  EXPECT_TRUE(engines->open.empty() && other->open.empty());

  // After a crash it waits for another of its own kind.
  const WorkerPtr first = pool_.AddWorker({.id = "first", .remote = true, .oracle = "tour"});
  pool_.RemoveWorker(*first, "killed");
  EXPECT_TRUE(engines->open.empty() && other->open.empty());
  const WorkerPtr second = pool_.AddWorker({.id = "second", .remote = true, .oracle = "tour"});
  EXPECT_FALSE(pool_.LacksWorkers("tours"));
  Answer(second, Take(second));
  EXPECT_TRUE(pool_.HasEnded(*tours));
}

TEST_F(DispatcherTest, AnOraclesOnlyWorkerGetsItsNextSolveEarly) {
  v1::Task task = TaskOf(TinyKnapsack());
  task.mutable_milp()->mutable_oracle()->set_name("tour");
  WorkItem item = KnapsackItem();
  item.task = Share(task);
  const WorkerPtr first = pool_.AddWorker({.id = "first", .remote = true, .oracle = "tour"});
  const std::shared_ptr<Ticket> tours = pool_.Submit(lane_, std::vector(9, item), Urgency::kNow);
  EXPECT_EQ(first->open.size(), 2);
  const WorkerPtr second = pool_.AddWorker({.id = "second", .remote = true, .oracle = "tour"});
  EXPECT_EQ(second->open.size(), 1);
}

TEST_F(DispatcherTest, SlowSolvesGoOneToAThread) {
  const WorkerPtr worker = Join(3);
  Measure(worker, 1);
  Submit(10);
  EXPECT_EQ(worker->open.size(), 3);
  EXPECT_EQ(pool_.Snapshot().queued_items, 7);
}

TEST_F(DispatcherTest, ADistantWorkerGetsItsNextSlowSolveEarly) {
  const WorkerPtr worker = Join();
  Submit(1);
  absl::SleepFor(absl::Milliseconds(60));
  Answer(worker, Take(worker), 0.05);
  Submit(10);
  EXPECT_EQ(worker->open.size(), 2);
  EXPECT_EQ(pool_.Snapshot().queued_items, 8);
}

TEST_F(DispatcherTest, SlowSolvesShareMessagesInAVeryLargePool) {
  const WorkerPtr worker = Join(2500);
  Measure(worker, 0.25);
  Submit(20'000);
  EXPECT_EQ(Take(worker)->slots.size(), 4);
}

TEST_F(DispatcherTest, SlowSolvesThatAreAwaitedOvertakeLaterSteps) {
  const WorkerPtr worker = Join();
  Measure(worker, 1);
  Submit(5);
  const std::shared_ptr<Ticket> validation = Submit(2, Urgency::kAhead);
  EXPECT_FALSE(pool_.Wait(*validation, absl::InfinitePast()).ok());
  for (int i = 0; i < 3; ++i) Answer(worker, Take(worker));
  EXPECT_TRUE(pool_.HasEnded(*validation));
}

TEST_F(DispatcherTest, AWaitingThreadSolvesAShortBatchThatItsLocalWorkerHasNotBegun) {
  int solved_here = 0;
  const auto solve = [&](const Batch& batch) {
    v1::BatchResult result;
    for (int i = 0; i < batch.slots.size(); ++i, ++solved_here)
      *result.add_items() = RightAnswer(1e-5);
    return result;
  };
  const WorkerPtr worker = pool_.AddWorker({.id = "local", .solve_here = solve});
  Measure(worker, 1e-5);
  EXPECT_TRUE(pool_.Wait(*Submit(8)).ok());
  EXPECT_EQ(solved_here, 8);
  EXPECT_TRUE(worker->orders.empty());

  EXPECT_TRUE(
      absl::IsDeadlineExceeded(pool_.Wait(*Submit(8), absl::Now() + absl::Milliseconds(1))));
  EXPECT_EQ(solved_here, 8);
}

TEST_F(DispatcherTest, QuickSolvesShareMessagesAndHideTheRoundTrip) {
  const WorkerPtr worker = Join();
  Measure(worker, 0x1p-13);
  Submit(1000);
  EXPECT_EQ(worker->open.size(), 2);
  // Twenty milliseconds' worth.
  EXPECT_EQ(Take(worker)->slots.size(), 164);
}

TEST_F(DispatcherTest, BatchesShrinkToHalfAShareUnlessTheyAreAheadOfNeed) {
  const WorkerPtr first = Join();
  Measure(first, 0x1p-10);
  const WorkerPtr second = Join();
  const auto sizes_of = [&](Urgency urgency) {
    Submit(32, urgency);
    std::vector<size_t> sizes;
    for (const WorkerPtr& worker : {first, second}) {
      while (!worker->orders.empty()) {
        const std::shared_ptr<Batch> batch = Take(worker);
        sizes.push_back(batch->slots.size());
        Answer(worker, batch, 0x1p-10);
      }
    }
    return sizes;
  };
  EXPECT_THAT(sizes_of(Urgency::kNow), testing::UnorderedElementsAre(16, 8, 8));
  EXPECT_THAT(sizes_of(Urgency::kAhead), testing::ElementsAre(16, 16));
}

// Each open batch's size, negative where it yields.
std::vector<int> Holdings(const WorkerPtr& worker) {
  std::vector<int> sizes;
  for (const auto& batch : worker->open)
    sizes.push_back(static_cast<int>(batch->slots.size()) * (batch->yields ? -1 : 1));
  return sizes;
}

TEST_F(DispatcherTest, QuickWorkAheadYieldsAndLetsUrgentWorkGoInWholeShares) {
  const WorkerPtr first = JoinYielding();
  Measure(first, 0x1p-11);
  const WorkerPtr second = JoinYielding();
  for (int i = 0; i < 5; ++i) Submit(32, Urgency::kAhead);
  Submit(32);
  EXPECT_THAT(Holdings(first), testing::ElementsAre(-32, -32, 16));
  EXPECT_THAT(Holdings(second), testing::ElementsAre(-32, -32, 16));
  EXPECT_EQ(first->open[0]->yielded_seconds, 16 * 0x1p-11);
}

TEST_F(DispatcherTest, YieldingBatchesMayBeLongerThanOthers) {
  const WorkerPtr worker = JoinYielding();
  Measure(worker, 0x1p-10);
  Submit(1000, Urgency::kAhead);
  Submit(1000);
  // Sixty milliseconds' worth, and twenty.
  EXPECT_THAT(Holdings(worker), testing::ElementsAre(-62, 21));
}

TEST_F(DispatcherTest, WorkAheadDoesNotYieldWhereItIsSlowOrTheWorkerCannot) {
  for (const bool slow : {true, false}) {
    lane_.solve_seconds = slow ? 0x1p-8 : 0x1p-11;
    const WorkerPtr worker = slow ? JoinYielding() : Join();
    Submit(2, Urgency::kAhead);
    Submit(2, Urgency::kAhead);
    Submit(1);
    EXPECT_THAT(Holdings(worker), testing::ElementsAre(2, 2));
    while (!worker->open.empty()) Answer(worker, Take(worker));
    pool_.RemoveWorker(*worker);
  }
}

TEST_F(DispatcherTest, AJobThatFillsAWorkerWithYieldingWorkLetsAnotherIn) {
  const WorkerPtr worker = JoinYielding();
  Measure(worker, 0x1p-11);
  Submit(16, Urgency::kAhead);
  Submit(16, Urgency::kAhead);
  Submit(1000, Urgency::kAhead);
  const auto other = Submit(1, Urgency::kNow, &pool_.OpenLane("other"));
  EXPECT_EQ(worker->open.size(), 2);
  for (int i = 0; i < 2; ++i) Answer(worker, Take(worker), 0x1p-11);
  EXPECT_EQ(Take(worker)->slots[0].ticket, other);
}

TEST_F(DispatcherTest, AnotherJobWaitsForOnlyOneLongYieldingBatch) {
  const WorkerPtr worker = JoinYielding();
  Measure(worker, 0x1p-11);
  Submit(1000, Urgency::kAhead);
  const auto other = Submit(1, Urgency::kNow, &pool_.OpenLane("other"));
  ASSERT_EQ(worker->open.size(), 1);
  Answer(worker, Take(worker), 0x1p-11);
  EXPECT_EQ(Take(worker)->slots[0].ticket, other);
}

TEST_F(DispatcherTest, ASlowWorkerIsAskedLastAndForLessUntilItRecovers) {
  const WorkerPtr worker = Join();
  const auto answer_singly = [&](double seconds) {
    for (int i = 0; i < 60; ++i) {
      lane_.solve_seconds = 0x1p-10;
      Measure(worker, seconds);
    }
    lane_.solve_seconds = 0x1p-10;
  };
  answer_singly(3 * 0x1p-10);
  const WorkerPtr quick = Join();
  Submit(32, Urgency::kAhead);
  EXPECT_EQ(quick->open[0]->slots[0].index, 0);
  EXPECT_THAT(Holdings(quick), testing::ElementsAre(16, 10));
  EXPECT_THAT(Holdings(worker), testing::ElementsAre(6));

  for (const WorkerPtr& each : {worker, quick, quick}) Answer(each, Take(each), 0x1p-10);
  pool_.RemoveWorker(*quick);
  answer_singly(0x1p-10);
  Submit(16, Urgency::kAhead);
  EXPECT_THAT(Holdings(worker), testing::ElementsAre(16));
}

TEST_F(DispatcherTest, MessagesAreBoundedByBytes) {
  const WorkerPtr worker = Join();
  Measure(worker, 1e-9);
  Submit(20'000);
  const size_t items = Take(worker)->slots.size();
  EXPECT_GT(items, 1000);
  EXPECT_LT(items * KnapsackItem().task->milp().ByteSizeLong(), 1 << 20);
}

TEST_F(DispatcherTest, UrgentWorkPassesWorkAhead) {
  Submit(3, Urgency::kAhead);
  const auto urgent = Submit(1);
  EXPECT_EQ(Take(Join())->slots[0].ticket, urgent);
}

TEST_F(DispatcherTest, ASpareLaneWaitsForAllOthersAndCountsForItsParentOnlyOnceItIsNeeded) {
  Lane& spare = pool_.OpenLane("spare", &lane_);
  pool_.SetSpare(spare, true);
  Submit(2, Urgency::kNow, &spare);
  Submit(2, Urgency::kAhead);
  const WorkerPtr worker = Join();
  for (const Lane* lane : {&lane_, &lane_, &spare}) {
    const std::shared_ptr<Batch> batch = Take(worker);
    EXPECT_EQ(batch->lane_id, lane->id);
    Answer(worker, batch);
  }
  EXPECT_EQ(pool_.SolvesDone(lane_), 2);
  pool_.SetSpare(spare, false);
  Answer(worker, Take(worker));
  EXPECT_EQ(pool_.SolvesDone(lane_), 3);
}

TEST_F(DispatcherTest, AJobsSolvingTimeIncludesThatOfItsSpareLane) {
  Lane& spare = pool_.OpenLane("spare", &lane_);
  pool_.SetSpare(spare, true);
  Submit(1, Urgency::kNow, &spare);
  const WorkerPtr worker = Join();
  Answer(worker, Take(worker), 4);
  EXPECT_EQ(pool_.TotalSolveSeconds(lane_), 4);
}

TEST_F(DispatcherTest, JobsGetEqualTimeWhateverTheirSolvesTake) {
  Lane& slow = pool_.OpenLane("slow");
  Submit(100);
  Submit(100, Urgency::kNow, &slow);
  const WorkerPtr worker = Join();
  for (int i = 0; i < 50; ++i) {
    const auto batch = Take(worker);
    Answer(worker, batch, batch->slots[0].ticket->lane == &slow ? 4 : 1);
  }
  EXPECT_NEAR(pool_.TotalSolveSeconds(slow), pool_.TotalSolveSeconds(lane_), 4);
}

TEST_F(DispatcherTest, ADeadWorkersSolvesGoToTheOthersAndRunAlone) {
  const WorkerPtr doomed = Join(2);
  const auto ticket = Submit(2);
  const WorkerPtr heir = Join(4);
  pool_.RemoveWorker(*doomed, "killed");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(heir->open.size(), 1);
    Answer(heir, Take(heir));
  }
  EXPECT_THAT(pool_.Wait(*ticket), IsOk());
}

TEST_F(DispatcherTest, ARequestIsBlamedOnlyForThreeCrashesAlone) {
  Lane& other = pool_.OpenLane("other");
  const auto poison = Submit(1);
  const auto bystander = Submit(1, Urgency::kNow, &other);
  pool_.RemoveWorker(*Join(2), "crashed");
  for (int crashes = 0; crashes < 3; ++crashes) {
    ASSERT_FALSE(pool_.HasEnded(*poison));
    const WorkerPtr worker = Join(2);
    if (const auto batch = Take(worker); batch->slots[0].ticket == bystander) Answer(worker, batch);
    pool_.RemoveWorker(*worker, "crashed");
  }
  const absl::Status status = pool_.Wait(*poison);
  EXPECT_THAT(status, FailsWith(absl::StatusCode::kInternal, "crashed 3 workers"));
  EXPECT_TRUE(status.GetPayload(kFailedItemPayload).has_value());
  if (const WorkerPtr last = Join(); !last->open.empty()) Answer(last, Take(last));
  EXPECT_THAT(pool_.Wait(*bystander), IsOk());
}

TEST_F(DispatcherTest, ASuspectSurvivesFiveEvictions) {
  const auto ticket = Submit(1);
  for (int crashes = 0; crashes < 3; ++crashes) pool_.RemoveWorker(*Join(), "crashed");
  for (int evictions = 0; evictions < 5; ++evictions) {
    const WorkerPtr worker = Join();
    ASSERT_TRUE(Take(worker)->alone);
    // Announced and then cut short, or gone without a sound.
    if (evictions % 2 == 0) pool_.Drain(*worker);
    pool_.RemoveWorker(*worker, evictions % 2 == 0 ? "closed" : "");
  }
  const WorkerPtr worker = Join();
  Answer(worker, Take(worker));
  EXPECT_THAT(pool_.Wait(*ticket), IsOk());
}

TEST_F(DispatcherTest, AStragglersWorkIsCopiedAndTheLoserCancelled) {
  const WorkerPtr slow = Join();
  Measure(slow, 1e-3);
  const auto ticket = Submit(1);
  const auto original = Take(slow);
  const WorkerPtr quick = Join();
  const std::jthread helper([&] { Answer(quick, Take(quick)); });
  EXPECT_THAT(pool_.Wait(*ticket), IsOk());
  EXPECT_TRUE(original->cancelled);
}

TEST_F(DispatcherTest, ADrainingWorkerFinishesAndGetsNoMore) {
  const WorkerPtr worker = Join();
  Submit(2);
  pool_.Drain(*worker);
  Answer(worker, Take(worker));
  EXPECT_EQ(Take(worker), nullptr);
  EXPECT_EQ(pool_.Snapshot().queued_items, 1);
}

TEST_F(DispatcherTest, ClosingALaneStopsItsSolvesAndIgnoresLateAnswers) {
  const WorkerPtr worker = Join();
  const auto ticket = Submit(2);
  const auto batch = Take(worker);
  pool_.CloseLane(lane_);
  EXPECT_TRUE(batch->cancelled);
  Answer(worker, batch);
  EXPECT_THAT(pool_.Wait(*ticket), FailsWith(absl::StatusCode::kCancelled, ""));
  EXPECT_TRUE(worker->open.empty());
}

TEST_F(DispatcherTest, OneWorkerUnderTwoAddressesCountsOnce) {
  EXPECT_NE(pool_.AddWorker({"same", "127.0.0.1:1", 4}), nullptr);
  EXPECT_EQ(pool_.AddWorker({"same", "[::1]:1", 4}), nullptr);
  EXPECT_EQ(pool_.capacity(), 4);
}

TEST(CheckAnswerTest, WrongAnswersAreCaught) {
  const auto check = [](const std::string& text) {
    return CheckAnswer(KnapsackItem(), Parse<v1::ItemResult>(text));
  };
  EXPECT_THAT(CheckAnswer(KnapsackItem(), RightAnswer(1)), IsOk());
  constexpr absl::StatusCode kInternal = absl::StatusCode::kInternal;
  EXPECT_THAT(check(""), FailsWith(kInternal, "malformed"));
  EXPECT_THAT(check("results { status: 1 values: [1, 1, 1] objective: 21 }"),
              FailsWith(kInternal, "infeasible point"));
  EXPECT_THAT(check("results { status: 1 }"), FailsWith(kInternal, "infeasible point"));
  EXPECT_THAT(check("results { status: 1 values: [0, 1, 1] objective: 12 }"),
              FailsWith(kInternal, "objective"));
  EXPECT_THAT(check("results { status: 99 }"), FailsWith(kInternal, "unknown status"));
}

}  // namespace
}  // namespace solvent
