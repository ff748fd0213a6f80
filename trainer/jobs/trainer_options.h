#ifndef SOLVENT_TRAINER_JOBS_TRAINER_OPTIONS_H_
#define SOLVENT_TRAINER_JOBS_TRAINER_OPTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "common/process.h"
#include "common/rpc_options.h"
#include "trainer/files/resource_limits.h"

namespace solvent {

// The flags of solvent-trainer.
struct TrainerOptions {
  ServerOptions server;
  std::string metrics_address;
  std::string state;
  std::string device = "auto";
  std::vector<std::string> workers;
  SecurityFiles worker_security;
  // Local solver threads, where there are no workers.
  int threads = AvailableCpus();
  // With 0, jobs are accepted and not run.
  int max_running_jobs = 4;
  double checkpoint_seconds = 5;
  std::int64_t stored_optima_mb = 1024;
  ResourceLimits limits;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_TRAINER_OPTIONS_H_
