#ifndef SOLVENT_TRAINER_EVALUATION_EVALUATION_H_
#define SOLVENT_TRAINER_EVALUATION_EVALUATION_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/evaluation/comparison.h"
#include "trainer/evaluation/scoring.h"
#include "trainer/evaluation/tested_samples.h"
#include "trainer/models/stop_check.h"

namespace solvent {

// The most test tasks whose distance from training is measured.
inline constexpr size_t kMostMeasuredTasks = 400;

struct EvaluationSettings {
  // The seed keys the test tasks, of which `test_tasks` are drawn if the problem draws its tasks.
  std::uint64_t seed = 0;
  int test_tasks = 0;
  ScoringSolves solves;
  // For the baselines that are fitted here. One that runs out of time is left out.
  StopCheck baseline_check = NeverStop;
  // With these, which are on the relaxation, every predictor is first scored so. Only the first
  // model, the best baseline and the user's forecast are then tested by real decisions.
  std::optional<ScoringSolves> screening;
};

struct Evaluation {
  // It has the first model's regrets, the baselines' regrets, and the comparisons between them.
  v1::JobResult result;
  // The scores of the models that were tested, in order, and then those of the baselines.
  std::vector<TestScores> scores;
  // With a screening, every model's scores on the relaxation.
  std::vector<TestScores> screened;
  // The names of the tasks in each `by_task`. Both are empty where each sample has its own task.
  std::vector<std::string> task_names;
  // The first kMostMeasuredTasks of those tasks.
  std::vector<TaskPtr> first_tasks;
  TestDesign design;
  // The first model's.
  TestedSamples tested;
};

// Scores models and the baselines, for every test sample on the base task and on each test task.
// Where state is carried there is one model, and its rivals take the baselines' place.
absl::StatusOr<Evaluation> Evaluate(const ProblemData& problem, const EvaluationSettings& settings,
                                    std::span<const v1::StoredModel* const> models, Device device,
                                    JobSolves& solves);

v1::Regrets RegretsOf(const ProblemData& problem, const TestScores& scores);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_EVALUATION_H_
