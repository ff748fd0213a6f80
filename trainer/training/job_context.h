#ifndef SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_
#define SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_

#include <cstdint>
#include <stop_token>
#include <string>

#include "absl/time/time.h"
#include "common/files.h"
#include "solvent/v1/job.pb.h"
#include "trainer/models/device.h"

namespace solvent {

class OptimumStore;

// Hears from a running job, on one thread at a time.
class JobObserver {
 public:
  virtual ~JobObserver() = default;
  virtual void OnStep(std::int64_t /*steps_done*/, std::int64_t /*steps*/) {}
  // In order. After a restart, from the first epoch again.
  virtual void OnEpoch(const v1::EpochReport& /*report*/) {}
  // Work outside the training loop, for people. Empty once it is over.
  virtual void OnStage(const std::string& /*stage*/) {}
  virtual void OnCheckpoint() {}
  virtual void OnWarning(const std::string& /*warning*/) {}
};

// Where and how a job runs. On the CPU none of it affects the weights.
struct JobContext {
  JobObserver& observer;
  Device device = Device::kCpu;
  std::stop_token stop;
  // May be null.
  OptimumStore* stored_optima = nullptr;
  // For checkpoints. Empty: none are read or written.
  Path directory;
  absl::Duration checkpoint_interval = absl::Seconds(5);
  // When `max_seconds` runs out: the one thing here that does affect the weights.
  absl::Time deadline = absl::InfiniteFuture();
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_
