#ifndef SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_
#define SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/models/adam.h"
#include "trainer/models/parameter_shapes.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/validator.h"

namespace solvent {

struct TrainingOutcome {
  std::vector<v1::EpochReport> epochs;
  // The epoch whose weights were kept. A run that is out of time keeps its best.
  int kept_epoch = 0;
  bool out_of_time = false;
  double network_seconds = 0;
};

// The one training loop, which drives a Learner and can be paused after any epoch. Step t predicts
// with the weights that max(0, t - staleness) steps left, so the steps in between overlap without
// the order of their answers mattering.
class TrainingLoop {
 public:
  // Starts from the latest checkpoint or, without one, from `parameters`. The context must
  // outlive the loop.
  static absl::StatusOr<std::unique_ptr<TrainingLoop>> Start(std::unique_ptr<Learner> learner,
                                                             const LoopSettings& settings,
                                                             const Parameters& parameters,
                                                             const JobContext& context);

  // Goes on until that epoch is validated, or patience or time runs out. A pause changes no weight.
  absl::Status TrainThrough(int epoch);
  // Whether it would go on past that epoch. A resumed run may be further on than that already.
  bool GoesOnAfter(int epoch) const;
  ValidationScore BestScore(int through_epoch) const { return validator_.BestScore(through_epoch); }
  const std::vector<v1::EpochReport>& epochs() const { return validator_.reports(); }
  // Puts the weights to keep into `parameters`.
  TrainingOutcome Conclude(Parameters& parameters) const;

 private:
  TrainingLoop(std::unique_ptr<Learner> learner, const LoopSettings& settings,
               const Parameters& parameters, const JobContext& context);

  int epochs_done() const { return static_cast<int>(steps_done_ / shape_.steps_per_epoch); }
  // Notes that the time has run out, which is no error.
  absl::Status UnlessOutOfTime(absl::Status status);
  absl::Status RunSteps(std::int64_t last);
  absl::Status FinishStep();
  absl::Status SaveIfAdvanced();
  absl::Status Restore();

  const std::unique_ptr<Learner> learner_;
  const LoopSettings settings_;
  const JobContext& context_;
  const JobShape shape_;
  std::int64_t steps_started_ = 0;
  std::int64_t steps_saved_ = 0;
  absl::Duration network_time_;
  bool out_of_time_ = false;

  // A checkpoint holds the rest, and the learner's own state.
  Validator validator_;
  Adam adam_;
  // The weights after each of the latest `staleness` + 1 updates, oldest first.
  std::deque<DeviceVector> weights_;
  std::int64_t steps_done_ = 0;
  double epoch_loss_ = 0;
};

// Runs the loop to its end, and puts the weights to keep into `parameters`.
absl::StatusOr<TrainingOutcome> Train(std::unique_ptr<Learner> learner,
                                      const LoopSettings& settings, const JobContext& context,
                                      Parameters& parameters);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_
