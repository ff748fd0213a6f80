#ifndef SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_
#define SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/job_context.h"
#include "trainer/training/job_solves.h"
#include "trainer/training/regret.h"
#include "trainer/training/workload.h"

namespace solvent {

struct TrainingOutcome {
  std::vector<v1::EpochReport> epochs;
  // The last or, with `patience` or out of time, the best.
  int kept_epoch = 0;
  bool out_of_time = false;
  double network_seconds = 0;
};

// One model's training, which can be paused after any epoch. Step t predicts with the weights that
// max(0, t - staleness) steps left, so the steps in between overlap without the order of their
// answers mattering.
class TrainingRun {
 public:
  // From the latest checkpoint, if there is one. All but the model must outlive the run.
  static absl::StatusOr<std::unique_ptr<TrainingRun>> Start(const Workload& workload,
                                                            JobSolves& solves,
                                                            const JobContext& context,
                                                            const v1::StoredModel& model);
  virtual ~TrainingRun() = default;

  // Goes on until that epoch is validated, or patience or time runs out. A pause changes no weight.
  virtual absl::Status TrainThrough(int epoch) = 0;
  // Whether it would go on past that epoch. A resumed run may be further on than that already.
  virtual bool GoesOnAfter(int epoch) const = 0;
  virtual ValidationScore BestScore(int through_epoch) const = 0;
  virtual const std::vector<v1::EpochReport>& epochs() const = 0;
  // Puts the weights to keep into the model.
  virtual TrainingOutcome Conclude(v1::StoredModel& model) const = 0;
};

// A whole run.
absl::StatusOr<TrainingOutcome> Train(const Workload& workload, JobSolves& solves,
                                      const JobContext& context, v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_
