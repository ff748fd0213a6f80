#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_THRESHOLD_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_THRESHOLD_H_

#include <optional>
#include <span>

#include "trainer/selection/scenarios/held_out_scenarios.h"

namespace solvent {

// Returns scenarios whose plans aim at the tail of the job's measure. The tail is that of all
// samples together, so where it begins depends on the plans, which depend on that in turn. Unless
// the threshold is `known`, this looks for the one whose plans for `samples` have the best measure.
// The scenarios need a planning.
absl::StatusOr<HeldOutScenarios> AimAtTail(const ScenarioSolves& job,
                                           const HeldOutScenarios& scenarios,
                                           std::span<const int> samples,
                                           std::optional<double> known);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_THRESHOLD_H_
