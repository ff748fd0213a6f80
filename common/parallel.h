// Running steps side by side on the process's own cores.
#ifndef SOLVENT_COMMON_PARALLEL_H_
#define SOLVENT_COMMON_PARALLEL_H_

#include <map>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

namespace solvent {

// Steps that may add further steps. Thread-safe.
class StepQueue {
 public:
  using Step = absl::AnyInvocable<absl::Status()>;

  // Steps of a lower rank start first, and those of one rank in the order in which they came.
  void Add(int rank, Step step);

  // Runs steps on this thread and up to `threads` - 1 others, until none is left. After a failure
  // no more start. It returns that of the lowest rank, and a cancellation only if there is no
  // other. An exception passes to the caller.
  absl::Status Run(int threads);

 private:
  void Work();
  bool HasNews() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !waiting_.empty() || running_ == 0 || stopped_;
  }

  absl::Mutex mutex_;
  std::multimap<int, Step> waiting_ ABSL_GUARDED_BY(mutex_);
  int running_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
  // By whether each is a cancellation, and then by rank.
  std::map<std::pair<bool, int>, absl::Status> failures_ ABSL_GUARDED_BY(mutex_);
};

// Calls `step` with each index below `count`, as the steps of such a queue.
absl::Status ForEachInParallel(size_t count, int threads,
                               absl::FunctionRef<absl::Status(size_t)> step);

}  // namespace solvent

#endif  // SOLVENT_COMMON_PARALLEL_H_
