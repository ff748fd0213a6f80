#ifndef SOLVENT_TRAINER_TRAINING_PREFLIGHT_H_
#define SOLVENT_TRAINER_TRAINING_PREFLIGHT_H_

#include "absl/status/status.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/training/workload.h"

namespace solvent {

// Spends a few seconds at most looking for a user's task that is infeasible, or unbounded under
// some sample's true costs. What takes longer to show fails the job later, with the same error.
absl::Status Preflight(const Workload& workload, PoolLane& lane);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_PREFLIGHT_H_
