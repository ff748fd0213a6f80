#ifndef SOLVENT_TRAINER_TRAINING_LEARNER_H_
#define SOLVENT_TRAINER_TRAINING_LEARNER_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "solvent/v1/storage.pb.h"
#include "trainer/evaluation/regret.h"
#include "trainer/models/device.h"

namespace solvent {

// What one kind of job adds to the training loop: its gradients and its validation. The loop owns
// the weights, the optimizer, early stopping and the checkpoints.
class Learner {
 public:
  struct StepResult {
    // The sum of the losses of the step's samples.
    double loss;
    DeviceVector gradient;
    // The time of the step's forward and backward passes.
    absl::Duration network_time;
  };

  virtual ~Learner() = default;

  virtual std::int64_t sample_count() const = 0;
  // How many numbers of state its loss keeps beside each set of weights.
  virtual int loss_state_size() const { return 0; }

  // Steps start in order, and finish in order. Up to `staleness` + 1 are in flight at once. The
  // weights are those of `age` updates before the latest.
  virtual absl::Status StartStep(std::int64_t step, const DeviceVector& weights, int age) = 0;
  // After an error, what Save writes must be as it was before the call.
  virtual absl::StatusOr<StepResult> FinishStep(std::int64_t step) = 0;

  // One validation at a time runs beside the steps of the next epoch.
  virtual absl::Status StartValidation(int epoch, const DeviceVector& weights) = 0;
  virtual bool ValidationHasEnded() { return true; }
  // Waits for that validation, and adds its figures to the epoch's report.
  virtual absl::Status FinishValidation(v1::EpochReport& report) = 0;
  // An epoch that has no score gets an infinite one, and is never the best.
  virtual ValidationScore ScoreOf(const v1::EpochReport& report) const = 0;

  // These two carry whatever else its later steps depend on.
  virtual void Save(v1::Checkpoint& /*checkpoint*/) const {}
  virtual void Restore(const v1::Checkpoint& /*checkpoint*/) {}
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_LEARNER_H_
