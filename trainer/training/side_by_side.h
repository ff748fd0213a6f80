#ifndef SOLVENT_TRAINER_TRAINING_SIDE_BY_SIDE_H_
#define SOLVENT_TRAINER_TRAINING_SIDE_BY_SIDE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "trainer/training/training_loop.h"

namespace solvent {

// A model to train, and what came of that.
struct Entrant {
  Workload workload;
  v1::StoredModel model;
  TrainingOutcome outcome;
};

// Trains a job's candidates in groups. Each has a thread, a lane of the pool and a folder of
// checkpoints, and none depends on another's progress.
class SideBySide {
 public:
  // The job's progress counts the steps of `entrants` candidates in all.
  SideBySide(const Workload& workload, int entrants, JobSolves& solves, const JobContext& context);

  // With `report_epochs`, the first one's epochs are the job's.
  absl::Status Train(std::span<Entrant> group, absl::Time deadline, bool report_epochs);

  // Seconds summed over the candidates so far.
  const v1::Timing& effort() const { return effort_; }

 private:
  class Observer;

  absl::Status TrainOne(Entrant& entrant, int index, const JobContext& context, bool report_epochs);
  void SetSteps(int index, std::int64_t steps_done);

  JobSolves& solves_;
  const JobContext& context_;
  const std::int64_t steps_each_;
  int started_ = 0;
  // Guards the rest, the counts of `solves_` and the job's observer, while a group trains.
  absl::Mutex mutex_;
  std::vector<std::int64_t> steps_done_;
  v1::Timing effort_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_SIDE_BY_SIDE_H_
