#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_AIMING_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_AIMING_H_

#include <optional>

#include "trainer/selection/scenarios/guards.h"

namespace solvent {

// Returns the latest of a distribution's samples, as many as a threshold or a service level is
// calibrated on where a plan takes this much counted work.
std::vector<int> SamplesToAimBy(const ProblemData& problem, const HeldOutDistribution& held_out,
                                std::int64_t work);

// Gives scenarios that have a planning the threshold and the guards that the problem's aims call
// for, if any. `threshold` is where the search for that starts.
absl::StatusOr<Guarded> AimAtRisk(const ScenarioSolves& job, HeldOutScenarios scenarios,
                                  std::int64_t work,
                                  std::optional<double> threshold = std::nullopt);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_AIMING_H_
