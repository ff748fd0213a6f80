#ifndef SOLVENT_TRAINER_SOLVING_PREFLIGHT_H_
#define SOLVENT_TRAINER_SOLVING_PREFLIGHT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Spends a few seconds at most looking for a user's task that is infeasible, or unbounded under
// some sample's true costs. What takes longer to show fails the job later, with the same error.
// `seed` and `test_tasks` say which tasks the job's test will draw.
absl::Status Preflight(const ProblemData& problem, std::uint64_t seed, int test_tasks,
                       PoolLane& lane);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_PREFLIGHT_H_
