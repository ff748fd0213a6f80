#ifndef SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_
#define SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/time/time.h"
#include "common/files.h"
#include "solvent/v1/job.pb.h"
#include "trainer/models/device.h"

namespace solvent {

class OptimumStore;
class SharedOptima;

// A part of a job, and the most that it will do.
struct Stage {
  // For people. Empty for a job's only training loop.
  std::string name;
  double solves = 0;
  double steps = 0;
  // When it is cut short.
  absl::Time deadline = absl::InfiniteFuture();
};

// Hears from a running job, on one thread at a time.
class JobObserver {
 public:
  virtual ~JobObserver() = default;
  virtual void OnStep(std::int64_t /*steps_done*/, std::int64_t /*steps*/) {}
  // In order. After a restart, from the first epoch again.
  virtual void OnEpoch(const v1::EpochReport& /*report*/) {}
  virtual void OnStage(const Stage& /*stage*/) {}
  // Of the latest stage.
  virtual void OnPace(std::int64_t /*solves_done*/, std::optional<double> /*seconds_left*/) {}
  // How long the rest of the job is expected to take.
  virtual void OnEstimate(double /*seconds*/) {}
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
  // The true optima that all parts of the job share. May be null.
  SharedOptima* shared_optima = nullptr;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_JOB_CONTEXT_H_
