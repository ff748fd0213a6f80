#ifndef SOLVENT_SOLVER_WORKER_SHARED_PREPARATIONS_H_
#define SOLVENT_SOLVER_WORKER_SHARED_PREPARATIONS_H_

#include <map>
#include <memory>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "solver_worker/prepared_milp.h"

namespace solvent {

// Lets the threads of one worker prepare a large program once between them. It keeps nothing alive
// itself. Thread-safe.
class SharedPreparations {
 public:
  // The program must be valid, and must neither change nor end while anyone holds the result.
  std::shared_ptr<const PreparedMilp> Of(const v1::Milp& milp, bool relax);

 private:
  absl::Mutex mutex_;
  std::map<std::pair<const v1::Milp*, bool>, std::weak_ptr<const PreparedMilp>> in_use_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_SHARED_PREPARATIONS_H_
