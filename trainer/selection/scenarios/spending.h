// Spends scenarios where the cost is.
#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_SPENDING_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_SPENDING_H_

#include <array>
#include <vector>

#include "trainer/selection/scenarios/held_out_scenarios.h"

namespace solvent {

// Which columns of a distribution need joint scenarios, and where in each the scenarios should be
// close together.
class Spending {
 public:
  // It plans for a few of the distribution's samples, and sees at which errors the duals of their
  // recourse change. `close_orders` are as SetOrders gives them.
  static absl::StatusOr<Spending> Find(const ScenarioSolves& job, const HeldOutScenarios& scenarios,
                                       std::span<const v1::CostOrder> close_orders, size_t count);

  // Returns the scenarios with a planning for the mean. They need the same columns as those above.
  HeldOutScenarios Plan(const HeldOutScenarios& scenarios) const;

  // The counted work of one plan.
  std::int64_t work() const { return work_; }

 private:
  // The errors are cut into this many steps, which are even in normal deviates.
  static constexpr size_t kSteps = 14;
  using Profile = std::array<double, kSteps>;

  Spending(const ProblemData& problem, const v1::Distribution& distribution,
           std::span<const v1::CostOrder> close_orders, size_t count);

  // Returns the pilots' plans, and finds on the way whether it pays to solve such programs in
  // parts.
  absl::StatusOr<std::vector<Played>> Pilot(const ScenarioSolves& job,
                                            const HeldOutScenarios& scenarios,
                                            std::span<const int> pilots);
  absl::Status Climb(const ScenarioSolves& job, const HeldOutDistribution& held_out,
                     std::span<const Played> plans);
  std::vector<double> ChancesFor(std::span<const int> columns, size_t rows) const;

  size_t count_;
  bool aims_at_tail_;
  std::vector<bool> of_entries_;
  // The columns of each block.
  std::vector<std::vector<int>> blocks_;
  // For each column, how much the recourse's marginal cost changes over each step.
  std::vector<Profile> profiles_;
  std::int64_t work_ = 1;
  bool splits_ = false;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_SPENDING_H_
