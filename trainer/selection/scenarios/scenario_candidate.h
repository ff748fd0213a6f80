#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_

#include <optional>

#include "absl/status/statusor.h"
#include "trainer/selection/averaging/point_forecast.h"
#include "trainer/selection/scenarios/held_out_scenarios.h"

namespace solvent {

// The point forecast with scenarios around it.
struct ScenarioCandidate {
  // Its scenarios come from the errors on all the held-out samples.
  TrainedCandidate candidate;
  // The same for the held-out samples themselves.
  HeldOutScenarios kept;
  // Their scenarios from the errors on the early ones. There are none under a service level, which
  // nothing else could be chosen for.
  std::optional<HeldOutScenarios> on_trial;
  // The counted work of one plan.
  std::int64_t work = 1;
};

// Whether scenarios can lead to other plans than their mean does.
bool ScenariosMatter(const ProblemData& problem);

// Returns nothing if there are too few samples, if two scenarios would be too large a program, or
// if the deadline comes first. A job that minds risk cannot do without them, so it is refused for
// the first two, and takes plainer ones once the time is up.
absl::StatusOr<std::optional<ScenarioCandidate>> MakeScenarios(const RecipeContext& job,
                                                               const HeldOut& samples,
                                                               const PointForecast& point,
                                                               absl::Time deadline);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_SCENARIO_CANDIDATE_H_
