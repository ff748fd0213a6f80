#ifndef SOLVENT_TRAINER_SERVICE_EXPLANATIONS_H_
#define SOLVENT_TRAINER_SERVICE_EXPLANATIONS_H_

#include <span>

#include "absl/status/status.h"
#include "solvent/v1/decisions.pb.h"
#include "trainer/evaluation/decided_cases.h"
#include "trainer/service/model_requests.h"

namespace solvent {

// Adds an Explanation to each finished decision that has values. The baseline is the point forecast
// if the model plans for scenarios, or else the user's forecast if the table has one, or else
// ridge.
// `futures` is null unless the model carries state.
absl::Status Explain(const ModelAndSamples& loaded, const ForeseenCases& foreseen,
                     const Futures* futures, const v1::SolveOptions& options, PoolLane& lane,
                     Abandoned abandoned, std::span<v1::Decision> decisions);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_EXPLANATIONS_H_
