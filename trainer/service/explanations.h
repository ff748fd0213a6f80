#ifndef SOLVENT_TRAINER_SERVICE_EXPLANATIONS_H_
#define SOLVENT_TRAINER_SERVICE_EXPLANATIONS_H_

#include <span>

#include "absl/status/status.h"
#include "solvent/v1/decisions.pb.h"
#include "trainer/service/model_requests.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// Adds an Explanation to each finished decision that has values. The baseline is the point forecast
// if the model plans for scenarios, or else the user's forecast if the table has one, or else
// ridge. `predictions` led to the decisions, and `forecasts` is empty if the model has none.
absl::Status Explain(const ModelAndSamples& loaded, std::span<const Case> cases,
                     const Predictions& predictions, const Predictions& forecasts,
                     const v1::SolveOptions& options, PoolLane& lane, Abandoned abandoned,
                     std::span<v1::Decision> decisions);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_EXPLANATIONS_H_
