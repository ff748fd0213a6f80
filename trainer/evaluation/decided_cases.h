#ifndef SOLVENT_TRAINER_EVALUATION_DECIDED_CASES_H_
#define SOLVENT_TRAINER_EVALUATION_DECIDED_CASES_H_

#include <optional>
#include <span>
#include <vector>

#include "solvent/v1/decisions.pb.h"
#include "trainer/evaluation/expectations.h"
#include "trainer/evaluation/plans.h"

namespace solvent {

// Some cases whose truth is not known yet, and what a model foresees for them.
struct ForeseenCases {
  std::vector<Case> cases;
  Outlook outlook;
  // What the model expects the costs to be, if it has a forecast.
  std::optional<Outlook> forecast;
  // The model's, around that forecast. It is null if the model has none.
  const v1::Distribution* distribution = nullptr;

  // A policy that takes one row of costs as certain may lean to the safe side, so what to expect of
  // its decisions comes from the forecast. Scenarios are themselves what to expect.
  const Outlook& expected() const { return outlook.is_certain() ? *forecast : outlook; }
};

// Waits for the cases' plans, and returns each with the objective and the recourse to expect, with
// an interval, and with notes on any prediction that the task could not take.
absl::StatusOr<std::vector<v1::Decision>> CollectDecisions(const ProblemData& problem,
                                                           const ForeseenCases& foreseen,
                                                           Plans& plans,
                                                           const v1::SolveOptions& options,
                                                           PoolLane& lane, Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_DECIDED_CASES_H_
