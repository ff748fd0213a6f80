#ifndef SOLVENT_TRAINER_JOBS_JOB_PLAN_H_
#define SOLVENT_TRAINER_JOBS_JOB_PLAN_H_

#include "solvent/v1/decisions.pb.h"
#include "trainer/jobs/waiting.h"
#include "trainer/models/device.h"
#include "trainer/training/workload.h"

namespace solvent {

// Sums a workload up, and estimates its work from a few timed solves and one timed step.
absl::StatusOr<v1::JobPlan> MakePlan(const Workload& workload, PoolLane& lane, Device device,
                                     Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_JOB_PLAN_H_
