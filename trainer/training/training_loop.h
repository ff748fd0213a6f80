#ifndef SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_
#define SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_

#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/job_context.h"
#include "trainer/training/job_solves.h"
#include "trainer/training/workload.h"

namespace solvent {

struct TrainingOutcome {
  std::vector<v1::EpochReport> epochs;
  // The last or, with `patience` or out of time, the best.
  int kept_epoch = 0;
  bool out_of_time = false;
  double network_seconds = 0;
};

// Trains the model's parameters, from the job's latest checkpoint if it has one. Step t predicts
// with the weights that max(0, t - staleness) steps left, so the steps in between overlap without
// the order of their answers mattering.
absl::StatusOr<TrainingOutcome> Train(const Workload& workload, JobSolves& solves,
                                      const JobContext& context, v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_TRAINING_LOOP_H_
