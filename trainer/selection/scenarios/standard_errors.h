#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_STANDARD_ERRORS_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_STANDARD_ERRORS_H_

#include <span>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// Gives a policy `count` scenarios, from a forecast's errors over their spreads. Both have a row
// for each of `samples`, and the last `entries` costs are task entries. In a long table, a series
// with few errors of its own borrows those that other series had on the same samples, and so does
// any series that is yet to come.
void SetErrors(const Dataset& data, std::span<const int> samples, const Predictions& forecast,
               const Predictions& spreads, int entries, size_t count, v1::ScenarioPolicy& policy);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_STANDARD_ERRORS_H_
