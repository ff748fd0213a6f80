#ifndef SOLVENT_TRAINER_SELECTION_CANDIDATE_RUN_H_
#define SOLVENT_TRAINER_SELECTION_CANDIDATE_RUN_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "trainer/selection/selection.h"
#include "trainer/training/cost_training.h"

namespace solvent {

// A candidate to train, whose model and outcome are replaced by the trained ones.
struct Trainee {
  const ProblemData& problem;
  CostTraining training;
  TrainedCandidate& candidate;
};

// What the runs of a job's candidates report to, from their several threads.
struct SharedProgress {
  // The job's observer and solves.
  JobObserver& observer;
  JobSolves& solves;
  // How many steps a candidate takes if it runs every epoch.
  std::int64_t steps_each;
  // The steps that each candidate has done or skipped, by its index.
  std::vector<std::int64_t> steps_done;
  // The seconds of training, summed over the candidates that have ended.
  v1::Timing effort;
  // While candidates train, this guards all the rest.
  absl::Mutex mutex;
};

// The training of one candidate. It has its own lane of the pool and its own folder of checkpoints,
// so it does not depend on any other's progress.
class CandidateRun : public JobObserver {
 public:
  // `index` counts the job's candidates in the order in which they are trained. It names the
  // folder, so that order must never change, or a stored job would not find its checkpoints.
  CandidateRun(const Trainee& trainee, int index, const JobContext& group,
               SharedProgress& progress);

  // Trains through that epoch, and concludes the run if it will not go on.
  absl::Status TrainThrough(int epoch);
  // Gives the candidate its weights and outcome. Later calls do nothing.
  void Conclude();
  // Makes its epochs, from the first, those that the job reports.
  void Lead();

  TrainedCandidate& candidate() { return trainee_.candidate; }
  bool concluded() const { return concluded_; }
  // Its best score so far, and the same at the pause before, if there was one.
  const ValidationScore& score() const { return score_; }
  const std::optional<ValidationScore>& previous_score() const { return previous_score_; }

  void OnStep(std::int64_t steps_done, std::int64_t steps) override;
  void OnEpoch(const v1::EpochReport& report) override;
  void OnCheckpoint() override;
  void OnWarning(const v1::Diagnostic& warning) override;

 private:
  const Trainee& trainee_;
  const int index_;
  SharedProgress& progress_;
  const JobContext context_;
  PoolLane lane_;
  JobSolves solves_;
  std::unique_ptr<TrainingLoop> loop_;
  ValidationScore score_;
  std::optional<ValidationScore> previous_score_;
  double seconds_ = 0;
  bool leads_ = false;
  bool concluded_ = false;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CANDIDATE_RUN_H_
