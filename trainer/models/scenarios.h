// Turns a forecast into equally likely scenarios, which forecaster.proto describes.
#ifndef SOLVENT_TRAINER_MODELS_SCENARIOS_H_
#define SOLVENT_TRAINER_MODELS_SCENARIOS_H_

#include <memory>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// Returns a row of costs for each case and scenario. It does not read `scenarios.spread`.
Predictions SpreadOut(const v1::Scenarios& scenarios, const Predictions& forecast,
                      const Predictions& spreads);

// Returns a model that predicts all the scenarios around a forecast, one after another. The message
// must be valid, and must outlive the result.
std::unique_ptr<CostModel> MakeScenarioModel(const v1::Scenarios& scenarios,
                                             std::unique_ptr<CostModel> forecast);

// Says in a sentence how a model decides its uncertain task entries. It is empty if it has none.
std::string DescribeUncertainty(const v1::StoredModel& model);

absl::Status CheckScenarios(const v1::Scenarios& scenarios, const v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_SCENARIOS_H_
