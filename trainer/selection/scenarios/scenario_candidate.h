#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_

#include <optional>

#include "absl/status/statusor.h"
#include "trainer/selection/averaging/point_forecast.h"
#include "trainer/selection/case_scores.h"

namespace solvent {

// How many scenarios a program of the problem's tasks may have, where one solve of the task alone
// takes this much counted work.
size_t AffordableScenarios(const ProblemData& problem, std::int64_t work);

// The point forecast with scenarios around it, and its regrets on the validated samples.
struct ScenarioCandidate {
  TrainedCandidate candidate;
  CaseScores scores;
};

// Makes scenarios from the held-out errors of `average`, which is the point forecast's candidate.
// It scores those that the samples before the validated ones give, and keeps those that all give.
// Returns nothing if there are too few samples, or if two scenarios would be too large a program.
absl::StatusOr<std::optional<ScenarioCandidate>> TryScenarios(const RecipeContext& job,
                                                              const PointForecast& point,
                                                              const TrainedCandidate& average,
                                                              absl::Time deadline);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_
