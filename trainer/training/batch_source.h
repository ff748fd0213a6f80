#ifndef SOLVENT_TRAINER_TRAINING_BATCH_SOURCE_H_
#define SOLVENT_TRAINER_TRAINING_BATCH_SOURCE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "trainer/training/cost_training.h"

namespace solvent {

// How many further steps' optima to queue, so that the other workers have something to do while
// one hard solve holds up a step. A step's solves take `step_seconds` in all, or 0 if unmeasured.
int SpareSteps(double step_seconds, std::int64_t step_bytes);

// Draws the cases of each step by key, and has their reference solutions found some steps ahead.
class BatchSource {
 public:
  // All the arguments must outlive this.
  BatchSource(const Supervision& supervision, const CostTraining& training, JobSolves& solves);

  // Steps are taken in order, from any first one. A loss that makes no solves gets the cases alone.
  absl::StatusOr<ReferenceRequest> Take(std::int64_t step);
  // This is best called once the step's own solves are submitted. Later tasks are then drawn while
  // the workers are busy, and their optima fill the gap at the step's end.
  absl::Status LookAheadOf(std::int64_t step);

 private:
  // Several steps' optima, asked for together so that small ones share a message.
  struct Group {
    ReferenceRequest request;
    // The number of cases in each of its steps that has not been taken.
    std::deque<int> sizes;
    // The number of cases that have been taken.
    int taken = 0;
  };

  absl::Status StartGroup();
  absl::StatusOr<std::vector<Case>> CasesOf(std::int64_t step);

  const std::vector<int>& train_;
  const CostTraining& training_;
  const std::int64_t steps_per_epoch_;
  const std::int64_t steps_;
  JobSolves& solves_;
  // This is null if the loss needs no reference solutions.
  const std::unique_ptr<ReferenceSolutions> references_;
  std::deque<Group> ahead_;
  std::int64_t next_step_ = 0;
  // The size of a recent task, which stands for that of the next ones.
  std::int64_t task_bytes_ = 1;
  // The order of the samples in one epoch, as indices into `train_`.
  std::int64_t ordered_epoch_ = -1;
  std::vector<int> order_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_BATCH_SOURCE_H_
