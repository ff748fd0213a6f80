#include "common/parallel.h"

#include <atomic>
#include <stdexcept>
#include <vector>

#include "absl/synchronization/barrier.h"
#include "tests/support/matchers.h"

namespace solvent {
namespace {

TEST(StepQueueTest, StepsStartByRankAndMayAddOthers) {
  StepQueue queue;
  std::vector<int> order;
  const auto add = [&](int rank) {
    queue.Add(rank, [&order, rank] {
      order.push_back(rank);
      return absl::OkStatus();
    });
  };
  add(3);
  queue.Add(1, [&] {
    add(4);
    add(2);
    return absl::OkStatus();
  });
  ASSERT_THAT(queue.Run(1), IsOk());
  EXPECT_THAT(order, testing::ElementsAre(2, 3, 4));
}

// It would never end if the steps ran one after another.
TEST(StepQueueTest, StepsRunSideBySideAndTheFirstRealFailureIsReturned) {
  absl::Barrier all_started(3);
  const absl::Status status = ForEachInParallel(3, 3, [&](size_t i) {
    all_started.Block();
    return i == 0 ? absl::CancelledError("") : absl::InternalError(absl::StrCat(i));
  });
  EXPECT_EQ(status, absl::InternalError("1"));
}

TEST(StepQueueTest, NothingStartsAfterAFailureAndAnExceptionReachesTheCaller) {
  std::atomic<int> started = 0;
  const auto fail = [&](size_t) { return absl::InternalError(absl::StrCat(++started)); };
  EXPECT_EQ(ForEachInParallel(5, 1, fail), absl::InternalError("1"));
  EXPECT_EQ(started, 1);
  const auto raise = [](size_t i) {
    if (i == 2) throw std::runtime_error("no memory");
    return absl::OkStatus();
  };
  EXPECT_THROW(ForEachInParallel(9, 4, raise).IgnoreError(), std::runtime_error);
}

}  // namespace
}  // namespace solvent
