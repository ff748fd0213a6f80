#ifndef SOLVENT_TRAINER_JOBS_TRAINER_RESOURCES_H_
#define SOLVENT_TRAINER_JOBS_TRAINER_RESOURCES_H_

#include <memory>

#include "trainer/jobs/state_folder.h"
#include "trainer/jobs/trainer_options.h"
#include "trainer/jobs/uploads.h"
#include "trainer/models/device_choice.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/solving/optimum_caches.h"

namespace solvent {

// What all the jobs and calls of a trainer share.
struct TrainerResources {
  TrainerOptions options;
  DeviceChoice devices;
  std::unique_ptr<StateFolder> state;
  Uploads uploads;
  // This is null if the trainer stores no optima.
  std::unique_ptr<OptimumStore> stored_optima;
  std::unique_ptr<SolverPool> pool;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_TRAINER_RESOURCES_H_
