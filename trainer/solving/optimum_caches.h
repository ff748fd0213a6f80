// The places where a true optimum may be found without solving for it again.
#ifndef SOLVENT_TRAINER_SOLVING_OPTIMUM_CACHES_H_
#define SOLVENT_TRAINER_SOLVING_OPTIMUM_CACHES_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "solvent/v1/solve.pb.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// With many model files, the optima of all samples on all tasks could fill the memory. A cache that
// holds this many numbers takes no more, and further cases are solved again.
inline constexpr double kMostRememberedValues = 2.5e8;
// What one optimum counts for beside its variables' values.
inline constexpr int kOptimumOverhead = 32;

// Keeps answers beyond the end of a job, by the hash of their request. It may lose any of them.
// Thread-safe.
class OptimumStore {
 public:
  virtual ~OptimumStore() = default;
  virtual std::optional<v1::SolveResult> Find(const std::string& key) = 0;
  virtual void Keep(const std::vector<std::pair<std::string, const v1::SolveResult*>>& answers) = 0;
};

// Holds the true optima that a job's candidates, selection and test would otherwise each solve
// again. Thread-safe.
class SharedOptima {
 public:
  // Returns null if the case has not been solved under these options.
  std::shared_ptr<v1::SolveResult> Find(const Case& where, const v1::SolveOptions& options);
  // Nobody may change the result afterwards. It is dropped once the memory is spent.
  void Keep(const Case& where, const v1::SolveOptions& options,
            std::shared_ptr<v1::SolveResult> optimum);

 private:
  struct Held {
    std::shared_ptr<v1::SolveResult> result;
    // Of a task with many variables only the values that are not zero are held. These are their
    // places.
    std::optional<std::vector<int>> places;
  };

  absl::Mutex mutex_;
  absl::flat_hash_map<std::tuple<TaskPtr, int, std::string>, Held> optima_ ABSL_GUARDED_BY(mutex_);
  double values_ ABSL_GUARDED_BY(mutex_) = 0;
};

struct OptimumCaches {
  // Either may be null.
  OptimumStore* stored = nullptr;
  SharedOptima* shared = nullptr;
  // Where true optima and scored decisions start, for want of a better start. It may be empty.
  std::string_view common_basis;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_OPTIMUM_CACHES_H_
