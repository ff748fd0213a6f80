// What a plan may come to, before the truth is known.
#ifndef SOLVENT_TRAINER_EVALUATION_EXPECTATIONS_H_
#define SOLVENT_TRAINER_EVALUATION_EXPECTATIONS_H_

#include <optional>
#include <span>
#include <vector>

#include "solvent/v1/job.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/samples/problem_data.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// What a plan comes to over equally likely scenarios, with the best recourse in each.
struct Expectation {
  // These two need `objectives`. The interval has nine in ten of them.
  double Mean() const;
  v1::Interval Interval() const;

  // The objective in each scenario, rising. It is empty if no recourse can repair the plan in some.
  std::vector<double> objectives;
  // The plan with its mean recourse, over the scenarios that have one. It is empty if none has.
  std::vector<double> values;
};

// Some cases, and a value for each of their variables. A case with no plan has none.
struct PlannedCases {
  std::span<const Case> cases;
  std::span<const std::vector<double>> plans;
};

absl::StatusOr<std::vector<Expectation>> Expect(const ProblemData& problem, PlannedCases planned,
                                                const Outlook& outlook,
                                                const v1::SolveOptions& options, PoolLane& lane,
                                                Abandoned abandoned);

// The same over a distribution's own scenarios around `forecast`, which has a row for each case.
absl::StatusOr<std::vector<Expectation>> Expect(const ProblemData& problem, PlannedCases planned,
                                                const v1::Distribution& distribution,
                                                const Predictions& forecast,
                                                const v1::SolveOptions& options, PoolLane& lane,
                                                Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_EXPECTATIONS_H_
