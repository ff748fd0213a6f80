#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_

#include <memory>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "trainer/selection/averaging/point_forecast.h"

namespace solvent {

// The point forecast with scenarios around it.
struct ScenarioCandidate {
  // Its scenarios come from the errors on all the held-out samples.
  TrainedCandidate candidate;
  // The `tried` samples' scenarios, from the errors on the early ones. It is null if the time ran
  // out.
  std::unique_ptr<Policy> on_trial;
};

// Returns nothing if there are too few samples, if two scenarios would be too large a program, or
// if the deadline comes first.
absl::StatusOr<std::optional<ScenarioCandidate>> MakeScenarios(const RecipeContext& job,
                                                               const HeldOut& samples,
                                                               const PointForecast& point,
                                                               std::span<const int> tried,
                                                               absl::Time deadline);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_
