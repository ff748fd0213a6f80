#ifndef SOLVENT_TRAINER_JOBS_JOB_RUNNER_H_
#define SOLVENT_TRAINER_JOBS_JOB_RUNNER_H_

#include <stop_token>

#include "trainer/jobs/scheduler.h"
#include "trainer/jobs/trainer_resources.h"

namespace solvent {

// Runs a job in its folder, and leaves there its model or the request that failed it.
JobOutcome RunJob(TrainerResources& resources, const v1::Job& job, JobObserver& observer,
                  const std::stop_token& stop);

// What the pool calls a running job.
std::string LaneNameOf(const v1::Job& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_JOB_RUNNER_H_
