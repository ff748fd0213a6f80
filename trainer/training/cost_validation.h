#ifndef SOLVENT_TRAINER_TRAINING_COST_VALIDATION_H_
#define SOLVENT_TRAINER_TRAINING_COST_VALIDATION_H_

#include <memory>
#include <optional>
#include <vector>

#include "solvent/v1/storage.pb.h"
#include "trainer/training/cost_training.h"

namespace solvent {

// Validates the epochs of a cost model. Each validation sample has one task for the whole job, so
// an epoch adds one solve for each sample, which starts where that of the epoch before ended.
class CostValidation {
 public:
  // All the arguments must outlive this.
  CostValidation(const ProblemData& problem, const CostTraining& training,
                 const DifferentiableModel& model, JobSolves& solves);

  // These are as in Learner.
  absl::Status Start(int epoch, const DeviceVector& weights);
  bool HasEnded() { return !batch_ || scorer_.HasEnded(*batch_); }
  absl::Status Finish(v1::EpochReport& report);
  static ValidationScore ScoreOf(const v1::EpochReport& report);
  void Save(v1::Checkpoint& checkpoint) const {
    starts_.Save(*checkpoint.mutable_validation_starts());
  }
  void Restore(const v1::Checkpoint& checkpoint) {
    starts_.Restore(checkpoint.validation_starts());
  }

 private:
  const ProblemData& problem_;
  const CostTraining& training_;
  const DifferentiableModel& model_;
  PolicyRun scorer_;
  std::vector<Case> cases_;
  // Here each epoch counts as one step.
  WarmStarts starts_{/*staleness=*/0, /*steps_per_epoch=*/1};
  // The validation in progress.
  std::optional<PolicyRun::Batch> batch_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_COST_VALIDATION_H_
