// Trying scenarios on held-out samples.
#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_HELD_OUT_SCENARIOS_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_HELD_OUT_SCENARIOS_H_

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "trainer/evaluation/scoring.h"
#include "trainer/selection/distribution/error_model.h"

namespace solvent {

// What scenarios are tried with.
struct ScenarioSolves {
  // Each sample on the task that it is validated on.
  absl::StatusOr<std::vector<Case>> CasesOf(std::span<const int> samples) const {
    return ValidationCases(*problem.tasks, samples, seed, /*round=*/1);
  }

  const ProblemData& problem;
  std::uint64_t seed;
  ScoringSolves options;
  JobSolves& solves;
};

// It can be asked only about its distribution's samples. Copies share their parts.
class HeldOutScenarios : public Policy {
 public:
  explicit HeldOutScenarios(std::shared_ptr<const HeldOutDistribution> held_out)
      : held_out_(std::move(held_out)) {}

  // Returns the same under a planning.
  HeldOutScenarios With(v1::Planning planning) const;
  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override;

  const HeldOutDistribution& held_out() const { return *held_out_; }
  // It is null if plans are over the distribution's own scenarios.
  const v1::Planning* planning() const { return planning_.get(); }

 private:
  std::shared_ptr<const HeldOutDistribution> held_out_;
  std::shared_ptr<const v1::Planning> planning_;
};

// A plan, and what came of it.
struct Played {
  Case where;
  // With its best recourse under the truth.
  std::vector<double> values;
  double objective = 0;
  // That of making the plan.
  std::int64_t work = 0;
};

// It solves no optimum. A sample is left out if it has no plan, or one that nothing can repair.
absl::StatusOr<std::vector<Played>> Play(const ScenarioSolves& job, const Policy& policy,
                                         std::span<const int> samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_HELD_OUT_SCENARIOS_H_
