// Samples whose own numbers leave their task with no feasible point.
#ifndef SOLVENT_TRAINER_SOLVING_INFEASIBLE_SAMPLES_H_
#define SOLVENT_TRAINER_SOLVING_INFEASIBLE_SAMPLES_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/samples/problem_data.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// Returns those of `samples` that are infeasible, in the same order, and refuses them if that is
// all. Unless `truth_is_known`, a sample counts only if no values of its uncertain entries could
// make it feasible.
absl::StatusOr<std::vector<int>> FindInfeasibleSamples(const ProblemData& problem,
                                                       std::span<const int> samples,
                                                       bool truth_is_known, PoolLane& lane,
                                                       Abandoned abandoned);

// Returns the rising lines of a job's table on which its infeasible samples start.
absl::StatusOr<std::vector<int>> FindInfeasibleLines(const ProblemData& problem, PoolLane& lane,
                                                     Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_INFEASIBLE_SAMPLES_H_
