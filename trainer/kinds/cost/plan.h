#ifndef SOLVENT_TRAINER_KINDS_COST_PLAN_H_
#define SOLVENT_TRAINER_KINDS_COST_PLAN_H_

#include "solvent/v1/decisions.pb.h"
#include "trainer/kinds/cost/cost_job.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// Sums a job up, and estimates its work from a few timed solves and one timed step.
absl::StatusOr<v1::JobPlan> PlanCostJob(const CostJob& job, PoolLane& lane, Device device,
                                        Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_PLAN_H_
