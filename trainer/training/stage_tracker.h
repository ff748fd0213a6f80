#ifndef SOLVENT_TRAINER_TRAINING_STAGE_TRACKER_H_
#define SOLVENT_TRAINER_TRAINING_STAGE_TRACKER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/training/job_context.h"

namespace solvent {

// Passes a job's events on, and adds how far each stage has come. It also warns, once, if the job
// will take over ten minutes.
class StageTracker : public JobObserver {
 public:
  // `remedies` ends the warning: it says what would shorten this job.
  StageTracker(JobObserver& next, PoolLane& lane, std::string remedies);
  ~StageTracker() override;

  void OnStep(std::int64_t steps_done, std::int64_t steps) override;
  void OnEpoch(const v1::EpochReport& report) override;
  void OnStage(const Stage& stage) override;
  void OnEstimate(double seconds) override;
  void OnCheckpoint() override;
  void OnWarning(const v1::Diagnostic& warning) override;

 private:
  void ReportPace() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WarnIfLong(double seconds) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  JobObserver& next_;
  PoolLane& lane_;
  const std::string remedies_;
  absl::Mutex mutex_;
  Stage stage_ ABSL_GUARDED_BY(mutex_);
  absl::Time stage_start_ ABSL_GUARDED_BY(mutex_);
  std::int64_t solves_before_stage_ ABSL_GUARDED_BY(mutex_) = 0;
  // This counts calls of OnStep, since a resumed job's count of steps starts with a leap.
  std::int64_t steps_in_stage_ ABSL_GUARDED_BY(mutex_) = 0;
  bool warned_ ABSL_GUARDED_BY(mutex_) = false;
  bool ended_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread ticker_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_STAGE_TRACKER_H_
