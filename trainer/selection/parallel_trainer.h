#ifndef SOLVENT_TRAINER_SELECTION_PARALLEL_TRAINER_H_
#define SOLVENT_TRAINER_SELECTION_PARALLEL_TRAINER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "trainer/selection/candidate_run.h"
#include "trainer/selection/expected_work.h"
#include "trainer/selection/race.h"

namespace solvent {

// Trains a job's candidates in groups, each candidate of a group on a thread of its own.
class ParallelTrainer {
 public:
  struct Rules {
    // The name of the job's stage, which a race extends with the epoch that it is heading for.
    std::string stage;
    absl::Time deadline = absl::InfiniteFuture();
    // Whether the epochs of the first candidate that is still training are the job's.
    bool report_epochs = true;
    std::optional<Race> race;
    // Gives the race its `start`, if that ever comes to matter. It may be null.
    std::function<absl::StatusOr<std::optional<ValidationScore>>()> score_start;
  };

  // The job's progress counts `steps_each` steps for each of its `candidates`.
  ParallelTrainer(int candidates, std::int64_t steps_each, JobSolves& solves,
                  const JobContext& context);

  // All of a group have the same number of epochs.
  absl::Status Train(std::span<const Trainee> group, const Rules& rules);

  // The seconds of training, summed over the candidates so far.
  const v1::Timing& effort() const { return progress_.effort; }

 private:
  // Takes each run through that epoch. The first to fail stops the others.
  absl::Status TrainThrough(int epoch, std::span<CandidateRun* const> runs, std::stop_source& stop,
                            absl::Time deadline);

  const JobContext& context_;
  SharedProgress progress_;
  int started_ = 0;
};

// What it takes to train some candidates alike.
ExpectedWork WorkOfTraining(const CostTraining& training, int candidates = 1,
                            const std::optional<Race>& race = std::nullopt);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_PARALLEL_TRAINER_H_
