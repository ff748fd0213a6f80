// Solves one program over equally likely scenarios around a mixture of the forecasters.
#ifndef SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_
#define SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_

#include <span>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/rows/feature_rows.h"

namespace solvent {

// Returns the scenarios around `centres`, where a cost that a sample lacks stays at its centre. It
// does not read the policy's mixture.
Outlook SpreadOut(const v1::ScenarioPolicy& policy, const Dataset& data,
                  std::span<const Case> cases, const Predictions& centres);

// Returns the policy of a long table's model for other costs than its `names`.
v1::ScenarioPolicy ScenariosForCosts(const v1::ScenarioPolicy& policy, const CostNames& names,
                                     std::span<const std::string> other_names);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_
