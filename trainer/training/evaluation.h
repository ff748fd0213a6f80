#ifndef SOLVENT_TRAINER_TRAINING_EVALUATION_H_
#define SOLVENT_TRAINER_TRAINING_EVALUATION_H_

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/job_context.h"
#include "trainer/training/job_solves.h"
#include "trainer/training/workload.h"

namespace solvent {

// The regrets of a model and of the baselines, for every test sample on the base task and on each
// test task. Those tasks depend on the seed alone, so all methods meet the same ones.
absl::StatusOr<v1::JobResult> Evaluate(const Workload& workload, const v1::StoredModel& model,
                                       JobSolves& solves, const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_EVALUATION_H_
