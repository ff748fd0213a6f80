// Solves one program over equally likely scenarios around a mixture of the forecasters.
#ifndef SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_
#define SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// Returns the scenarios around `centres`. It reads neither the policy's mixture nor its spread.
Outlook SpreadOut(const v1::ScenarioPolicy& policy, const Predictions& centres,
                  const Predictions& spreads);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_
