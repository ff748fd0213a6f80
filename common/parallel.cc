#include "common/parallel.h"

#include <algorithm>
#include <future>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"

namespace solvent {

void StepQueue::Add(int rank, Step step) {
  const absl::MutexLock lock(mutex_);
  waiting_.emplace(rank, std::move(step));
}

absl::Status StepQueue::Run(int threads) {
  std::vector<std::future<void>> others(std::max(threads, 1) - 1);
  for (std::future<void>& other : others)
    other = std::async(std::launch::async, [this] { Work(); });
  Work();
  for (std::future<void>& other : others) other.get();
  const absl::MutexLock lock(mutex_);
  return failures_.empty() ? absl::OkStatus() : failures_.begin()->second;
}

void StepQueue::Work() {
  while (true) {
    std::multimap<int, Step>::node_type next;
    {
      const absl::MutexLock lock(mutex_, absl::Condition(this, &StepQueue::HasNews));
      if (waiting_.empty() || stopped_) return;
      next = waiting_.extract(waiting_.begin());
      ++running_;
    }
    // It stays so if the step throws.
    absl::Status status = absl::CancelledError("cancelled");
    const absl::Cleanup record = [&] {
      const absl::MutexLock lock(mutex_);
      --running_;
      if (status.ok()) return;
      stopped_ = true;
      failures_.try_emplace({absl::IsCancelled(status), next.key()}, status);
    };
    status = next.mapped()();
  }
}

absl::Status ForEachInParallel(size_t count, int threads,
                               absl::FunctionRef<absl::Status(size_t)> step) {
  StepQueue queue;
  for (size_t i = 0; i < count; ++i) queue.Add(static_cast<int>(i), [step, i] { return step(i); });
  return queue.Run(static_cast<int>(std::min<size_t>(count, threads)));
}

}  // namespace solvent
