#ifndef SOLVENT_TRAINER_JOBS_JOB_RUNNER_H_
#define SOLVENT_TRAINER_JOBS_JOB_RUNNER_H_

#include <memory>
#include <stop_token>

#include "trainer/jobs/device_choice.h"
#include "trainer/jobs/scheduler.h"
#include "trainer/jobs/state_folder.h"
#include "trainer/jobs/trainer_options.h"
#include "trainer/jobs/uploads.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/training/true_optima.h"

namespace solvent {

// What all the jobs of a trainer share.
struct Workshop {
  TrainerOptions options;
  DeviceChoice devices;
  std::unique_ptr<StateFolder> state;
  Uploads uploads;
  std::unique_ptr<OptimumStore> stored_optima;
  std::unique_ptr<SolverPool> pool;
};

// Runs a job in its folder, and leaves there its model or the request that failed it.
JobOutcome RunJob(Workshop& workshop, const v1::Job& job, JobObserver& observer,
                  const std::stop_token& stop);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_JOB_RUNNER_H_
