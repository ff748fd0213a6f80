#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_GUARDS_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_GUARDS_H_

#include <span>
#include <string>

#include "trainer/selection/scenarios/held_out_scenarios.h"

namespace solvent {

struct Guarded {
  HeldOutScenarios scenarios;
  // Says which level they do not reach, and what they do. It is OK if they reach all.
  absl::Status shortfall;
};

// Refuses a service level that so few held-out samples cannot show.
absl::Status CheckEnoughSamples(const Aims& aims, size_t samples);

// Returns scenarios with a guard for each served variable that needs one. Each guard goes only as
// far out as the plans for `samples` need to reach the variable's level. The scenarios need a
// planning, and the samples must be among those that they were calibrated on.
absl::StatusOr<Guarded> GuardService(const ScenarioSolves& job, const HeldOutScenarios& scenarios,
                                     std::span<const int> samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_GUARDS_H_
