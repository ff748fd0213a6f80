#ifndef SOLVENT_TRAINER_TRAINING_SIDE_BY_SIDE_H_
#define SOLVENT_TRAINER_TRAINING_SIDE_BY_SIDE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "trainer/training/solve_strategy.h"
#include "trainer/training/training_loop.h"

namespace solvent {

// A model to train, and what came of that.
struct Entrant {
  Workload workload;
  v1::StoredModel model;
  TrainingOutcome outcome;
  // Zero unless it lost a race.
  int dropped_after_epoch = 0;
};

// Trains a job's candidates in groups. Each has a thread, a lane of the pool and a folder of
// checkpoints, and none depends on another's progress.
class SideBySide {
 public:
  // The job's progress counts the steps of `entrants` candidates in all.
  SideBySide(const Workload& workload, int entrants, JobSolves& solves, const JobContext& context);

  struct Rules {
    // The name of the job's stage, which a race extends with the epoch that it is heading for.
    std::string stage;
    absl::Time deadline = absl::InfiniteFuture();
    // Whether the epochs of the first candidate that is still training are the job's.
    bool report_epochs = false;
    std::optional<Race> race;
  };
  absl::Status Train(std::span<Entrant> group, const Rules& rules);

  // Seconds summed over the candidates so far.
  const v1::Timing& effort() const { return effort_; }

 private:
  class Runner;

  // Takes each runner through that epoch. One that will not go on is concluded at once.
  absl::Status TrainThrough(int epoch, std::span<Runner* const> runners, std::stop_source& stop,
                            absl::Time deadline);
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
