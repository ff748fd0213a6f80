#ifndef SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_
#define SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/time/time.h"
#include "common/files.h"
#include "solvent/v1/job.pb.h"
#include "trainer/files/diagnostics.h"
#include "trainer/models/device.h"
#include "trainer/solving/optimum_caches.h"

namespace solvent {

// A part of a job, and the most that it will do.
struct Stage {
  // The name that users see. It is empty for a job's only training loop.
  std::string name;
  double solves = 0;
  double steps = 0;
  // The time at which it is cut short.
  absl::Time deadline = absl::InfiniteFuture();
};

// Hears from a running job, on one thread at a time.
class JobObserver {
 public:
  virtual ~JobObserver() = default;
  virtual void OnStep(std::int64_t /*steps_done*/, std::int64_t /*steps*/) {}
  // Epochs come in order. After a restart they come again from the first.
  virtual void OnEpoch(const v1::EpochReport& /*report*/) {}
  virtual void OnStage(const Stage& /*stage*/) {}
  // Says how far the latest stage has come.
  virtual void OnPace(std::int64_t /*solves_done*/, std::optional<double> /*seconds_left*/) {}
  // How long the rest of the job is expected to take.
  virtual void OnEstimate(double /*seconds*/) {}
  virtual void OnCheckpoint() {}
  virtual void OnWarning(const v1::Diagnostic& /*warning*/) {}
};

// Where and how a job runs. On the CPU none of it affects the weights.
struct JobContext {
  JobObserver& observer;
  Device device = Device::kCpu;
  std::stop_token stop;
  // The true optima that earlier jobs have stored. It may be null.
  OptimumStore* stored_optima = nullptr;
  // The folder for checkpoints. If it is empty, none are read or written.
  Path directory;
  absl::Duration checkpoint_interval = absl::Seconds(5);
  // The time at which `max_seconds` runs out. It is the one thing here that affects the weights.
  absl::Time deadline = absl::InfiniteFuture();
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_
