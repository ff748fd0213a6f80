#ifndef SOLVENT_TRAINER_KINDS_COST_BACKTEST_PROGRESS_H_
#define SOLVENT_TRAINER_KINDS_COST_BACKTEST_PROGRESS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/synchronization/mutex.h"
#include "trainer/training/job_context.h"

namespace solvent {

// Turns the events of periods that run side by side into those of one job. Thread-safe.
class BacktestProgress {
 public:
  BacktestProgress(JobObserver& job, int periods);
  ~BacktestProgress();

  // The epochs of the last period are the job's, as its model is.
  JobObserver& Of(int period);
  void End(int period);

 private:
  class Period;

  void ReportSteps() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReportStage() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  JobObserver& job_;
  absl::Mutex mutex_;
  std::vector<std::unique_ptr<Period>> periods_;
  int ended_ ABSL_GUARDED_BY(mutex_) = 0;
  // The codes of the warnings so far, which the other periods would only repeat.
  absl::flat_hash_set<std::string> warned_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_BACKTEST_PROGRESS_H_
