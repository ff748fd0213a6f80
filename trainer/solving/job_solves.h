#ifndef SOLVENT_TRAINER_SOLVING_JOB_SOLVES_H_
#define SOLVENT_TRAINER_SOLVING_JOB_SOLVES_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/milp.h"
#include "solvent/v1/job.pb.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/solving/optimum_caches.h"

namespace solvent {

v1::Objective& AddObjective(Doubles coefficients, Doubles incumbent, WorkItem& item);

// Lets the item's latest objective travel as these costs, if they give it and that is shorter.
void OfferCosts(Doubles costs, WorkItem& item);

// Whether solves of the program under these options have to branch.
bool HasIntegers(const v1::Milp& milp, const v1::SolveOptions& options);

// Returns the task with each infinite bound moved to the true solution's value, give or take the
// solution's largest magnitude, or 1 if that is more.
TaskPtr BoxAround(const v1::Task& task, Doubles true_solution);

void AddCounts(const v1::SolveCounts& more, v1::SolveCounts& sum);

// Turns the pool's answers into points that a job can use, and counts what became of them.
class JobSolves {
 public:
  explicit JobSolves(PoolLane& lane, OptimumCaches caches = {}) : lane_(lane), caches_(caches) {}

  PoolLane& lane() { return lane_; }
  const OptimumCaches& caches() const { return caches_; }
  v1::SolveCounts& counts() { return counts_; }

  // Waits for a loss's solves; afterwards every result has a point. Objectives that
  // are unbounded are solved again in a box around their item's true solution, and their number is
  // returned.
  absl::StatusOr<std::int64_t> CollectBoxed(Ticket& ticket,
                                            absl::FunctionRef<Doubles(int)> true_solution_of);

  // Waits for decisions that are to be scored. Afterwards every result has a point, is unbounded
  // or, if that is allowed, is infeasible.
  absl::Status CollectDecisions(Ticket& ticket, bool may_be_infeasible = false);

  // Counts one of the item's results, and fails unless it has a point.
  absl::Status Accept(const WorkItem& item, const v1::SolveResult& result);

 private:
  PoolLane& lane_;
  const OptimumCaches caches_;
  v1::SolveCounts counts_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_JOB_SOLVES_H_
