#ifndef SOLVENT_TRAINER_SERVICE_TWO_STAGE_DECISIONS_H_
#define SOLVENT_TRAINER_SERVICE_TWO_STAGE_DECISIONS_H_

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/decisions.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/samples/problem_data.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// Finishes the decisions for some cases of a problem with recourse or uncertain entries. Each comes
// with the result of its ProgramToDecide under `predictions`. It leaves with one value for each of
// the task's variables, the recourse and the objective to expect, and notes on any prediction that
// the task could not take. `forecasts` is empty if the model has none.
absl::Status FinishTwoStageDecisions(const ProblemData& problem, std::span<const Case> cases,
                                     const Predictions& predictions, const Predictions& forecasts,
                                     const v1::SolveOptions& options, PoolLane& lane,
                                     Abandoned abandoned, std::span<v1::Decision> decisions);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_TWO_STAGE_DECISIONS_H_
