#ifndef SOLVENT_TRAINER_TRAINING_VALIDATOR_H_
#define SOLVENT_TRAINER_TRAINING_VALIDATOR_H_

#include <optional>
#include <span>
#include <vector>

#include "solvent/v1/storage.pb.h"
#include "trainer/training/job_context.h"
#include "trainer/training/regret.h"

namespace solvent {

// Over the costs that the cases' samples have.
double MeanSquaredError(const Dataset& data, std::span<const Case> cases,
                        const Predictions& predictions);

// Completes each epoch's report with its validation regret, while the next epoch trains. Each
// validation sample has one task for the whole job, so an epoch adds one solve a sample.
class Validator {
 public:
  Validator(const Workload& workload, const Network& network, JobSolves& solves,
            const JobContext& context);

  // First waits for the epoch before.
  absl::Status Begin(const v1::EpochReport& report, const DeviceVector& weights);
  // Publishes the pending report if its solves are back or, with `wait`, once they are.
  absl::Status Poll(bool wait);

  // Whether `patience` had run out by the epoch before `epochs_done`. The latest epoch does not
  // count, since its regret may or may not be back yet.
  bool OutOfPatience(int epochs_done) const;
  const std::vector<v1::EpochReport>& reports() const { return reports_; }
  // The first epoch with the best score, or 0, and its weights.
  int best_epoch() const { return BestOf(static_cast<int>(reports_.size())); }
  // The best score of the first `epochs` epochs, or of all if there are fewer.
  ValidationScore BestScore(int epochs) const;
  const std::optional<DeviceVector>& best_weights() const { return best_weights_; }

  void Save(v1::Checkpoint& checkpoint) const;
  absl::Status Restore(const v1::Checkpoint& checkpoint);

 private:
  struct Pending {
    v1::EpochReport report;
    DeviceVector weights;
    // Nothing for a solver-free candidate.
    std::optional<Scoring> scoring;
  };

  absl::StatusOr<Predictions> Predict(const DeviceVector& weights);
  absl::Status Record(Scoring& scoring, v1::EpochReport& report) const;
  absl::Status RescoreBest(std::vector<v1::EpochReport>& reports);
  int BestOf(int epochs) const { return epochs > 0 ? best_so_far_[epochs - 1] : 0; }
  void Publish(const v1::EpochReport& report);

  const Workload& workload_;
  const Network& network_;
  JobSolves& solves_;
  const JobContext& context_;
  std::vector<Case> cases_;
  TrueOptima optima_;
  // Its steps are epochs.
  WarmStarts starts_{/*staleness=*/0, /*steps_per_epoch=*/1};
  std::optional<Pending> pending_;
  std::vector<v1::EpochReport> reports_;
  // For each of `reports_`, the best epoch up to it.
  std::vector<int> best_so_far_;
  std::optional<DeviceVector> best_weights_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_VALIDATOR_H_
