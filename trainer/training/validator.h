#ifndef SOLVENT_TRAINER_TRAINING_VALIDATOR_H_
#define SOLVENT_TRAINER_TRAINING_VALIDATOR_H_

#include <optional>
#include <vector>

#include "solvent/v1/storage.pb.h"
#include "trainer/training/job_context.h"
#include "trainer/training/learner.h"
#include "trainer/training/loop_settings.h"

namespace solvent {

// Has each epoch validated while the next one trains, and keeps the reports and the best weights.
class Validator {
 public:
  // All the arguments must outlive this.
  Validator(Learner& learner, const LoopSettings& settings, const JobContext& context)
      : learner_(learner), settings_(settings), context_(context) {}

  // Starts the validation of an epoch, after waiting for that of the epoch before.
  absl::Status Begin(const v1::EpochReport& report, const DeviceVector& weights);
  // Publishes the pending report if its validation has ended or, with `wait`, once it has.
  absl::Status Poll(bool wait);

  // Whether `patience` had run out by the epoch before `epochs_done`. The latest epoch does not
  // count, since its score may or may not be back yet.
  bool OutOfPatience(int epochs_done) const;
  const std::vector<v1::EpochReport>& reports() const { return reports_; }
  // The epoch with the best score, or 0 if none has a score.
  int best_epoch() const { return BestOf(static_cast<int>(reports_.size())); }
  const std::optional<DeviceVector>& best_weights() const { return best_weights_; }
  // The best score of the first `epochs` epochs, or of all if there are fewer.
  ValidationScore BestScore(int epochs) const;

  void Save(v1::Checkpoint& checkpoint) const;
  // The learner must have been restored first.
  absl::Status Restore(const v1::Checkpoint& checkpoint);

 private:
  struct Pending {
    v1::EpochReport report;
    DeviceVector weights;
  };

  int BestOf(int epochs) const { return epochs > 0 ? best_so_far_[epochs - 1] : 0; }
  void Publish(const v1::EpochReport& report);

  Learner& learner_;
  const LoopSettings& settings_;
  const JobContext& context_;
  std::optional<Pending> pending_;
  std::vector<v1::EpochReport> reports_;
  // For each of `reports_`, the best epoch up to it.
  std::vector<int> best_so_far_;
  std::optional<DeviceVector> best_weights_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_VALIDATOR_H_
