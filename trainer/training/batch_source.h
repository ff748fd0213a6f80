#ifndef SOLVENT_TRAINER_TRAINING_BATCH_SOURCE_H_
#define SOLVENT_TRAINER_TRAINING_BATCH_SOURCE_H_

#include <cstdint>
#include <deque>
#include <vector>

#include "trainer/training/checkpoint.h"
#include "trainer/training/true_optima.h"

namespace solvent {

// How many further steps' optima to queue, so that the other workers have something to do while
// one hard solve holds up a step. A step's solves take `step_seconds` in all, or 0 if unmeasured.
int SpareSteps(double step_seconds, std::int64_t step_bytes);

// The cases of each step, drawn by key, with their true optima solved some steps ahead.
// Recorded decisions take the optima's place, and an infeasible one is empty.
class BatchSource {
 public:
  BatchSource(const Workload& workload, const JobShape& shape, bool needs_optima, JobSolves& solves,
              const JobContext& context);

  // Steps are taken in order, from any first one.
  absl::StatusOr<TrueOptima::Request> Take(std::int64_t step);
  // Best called once the step's own solves are submitted. Later tasks are then drawn while the
  // workers are busy, and their optima fill the gap at the step's end.
  absl::Status LookAheadOf(std::int64_t step);

 private:
  // Several steps' optima, asked for together so that small ones share a message.
  struct Group {
    TrueOptima::Request request;
    // Of the steps that are left.
    std::deque<int> sizes;
    int taken = 0;
  };

  absl::Status StartGroup();
  absl::StatusOr<std::vector<Case>> CasesOf(std::int64_t step);

  const Workload& workload_;
  const JobShape shape_;
  const bool needs_optima_;
  const bool solves_optima_;
  JobSolves& solves_;
  TrueOptima optima_;
  std::deque<Group> ahead_;
  std::int64_t next_step_ = 0;
  // Of a recent task.
  std::int64_t task_bytes_ = 1;
  std::int64_t ordered_epoch_ = -1;
  std::vector<int> order_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_BATCH_SOURCE_H_
