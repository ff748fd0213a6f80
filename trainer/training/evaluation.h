#ifndef SOLVENT_TRAINER_TRAINING_EVALUATION_H_
#define SOLVENT_TRAINER_TRAINING_EVALUATION_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/comparison.h"
#include "trainer/training/job_context.h"
#include "trainer/training/job_solves.h"
#include "trainer/training/workload.h"

namespace solvent {

// The most test tasks whose distance from training is measured.
inline constexpr size_t kMostMeasuredTasks = 400;

struct Evaluation {
  // With the first model's regrets, the baselines', and the comparisons between them.
  v1::JobResult result;
  // The models' in order, then the baselines'.
  std::vector<TestScores> scores;
  // Those of `by_task`. Empty where each sample has its own task, and `by_task` is then empty too.
  std::vector<std::string> task_names;
  // Up to kMostMeasuredTasks of those.
  std::vector<TaskPtr> first_tasks;
  TestDesign design;
};

// Scores models and the baselines, for every test sample on the base task and on each test task.
// Those tasks depend on the seed alone, so all methods meet the same ones.
absl::StatusOr<Evaluation> EvaluateAll(const Workload& workload,
                                       std::span<const v1::StoredModel* const> models,
                                       JobSolves& solves, const JobContext& context);

// The result for one model.
absl::StatusOr<v1::JobResult> Evaluate(const Workload& workload, const v1::StoredModel& model,
                                       JobSolves& solves, const JobContext& context);

v1::Regrets RegretsOf(const Workload& workload, const TestScores& scores);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_EVALUATION_H_
