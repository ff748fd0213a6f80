#ifndef SOLVENT_TRAINER_TRAINING_TIME_BUDGET_H_
#define SOLVENT_TRAINER_TRAINING_TIME_BUDGET_H_

#include <thread>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "common/files.h"

namespace solvent {

// A job's `max_seconds`, of which its earlier starts may have used some. While this lives, it keeps
// the time used in the job's folder.
class TimeBudget {
 public:
  // With `max_seconds` at 0 there is no limit. With an empty directory nothing is kept.
  TimeBudget(double max_seconds, const Path& directory);
  ~TimeBudget();

  // Returns the time at which this share of the time is used up.
  absl::Time Deadline(double share = 1) const;

 private:
  void Save() const;

  const double max_seconds_;
  const Path path_;
  // When the job would have begun, had it never stopped.
  absl::Time start_;
  absl::Notification ended_;
  std::jthread saver_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_TIME_BUDGET_H_
