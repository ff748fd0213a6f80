#ifndef SOLVENT_TRAINER_TRAINING_COST_PREDICTION_H_
#define SOLVENT_TRAINER_TRAINING_COST_PREDICTION_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/training/evaluation.h"
#include "trainer/training/job_context.h"
#include "trainer/training/workload.h"

namespace solvent {

struct TrainedModel {
  v1::StoredModel model;
  v1::JobResult result;
  // For the report: the model's scores, then others'; and the epochs of each training loop, by
  // name.
  Evaluation evaluation;
  std::vector<std::pair<std::string, std::vector<v1::EpochReport>>> curves;
};

// Runs a job from its start or its latest checkpoint to its result.
absl::StatusOr<TrainedModel> RunCostPrediction(const Workload& workload, PoolLane& lane,
                                               const JobContext& context);

// Says so if the pool has more threads than the job can keep busy.
std::optional<std::string> OversizedPoolNote(const Workload& workload, int pool_threads);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_COST_PREDICTION_H_
