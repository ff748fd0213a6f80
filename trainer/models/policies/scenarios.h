// Solves one program over scenarios of a distribution.
#ifndef SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_
#define SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_

#include <memory>
#include <string>

#include "trainer/models/distribution/distribution.h"

namespace solvent {

// `planning` may be null. It and the distribution must outlive the result.
Outlook OutlookOf(const v1::Distribution& distribution, const v1::Planning* planning,
                  const Dataset& data, std::span<const Case> cases, Spread spread);

// Returns a policy whose outlooks have a stance, with that stance tuned by a network.
std::unique_ptr<Policy> Tuned(std::shared_ptr<const Policy> untuned,
                              std::unique_ptr<CostModel> network);

// Returns null if the model has no rival, or the data lacks the user's forecast that it builds on.
std::unique_ptr<Policy> MakeRival(const v1::StoredModel& model, const Dataset& data);

// What a result calls that policy.
inline constexpr std::string_view kRivalName = "a plain forecast with scenarios";

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_POLICIES_SCENARIOS_H_
