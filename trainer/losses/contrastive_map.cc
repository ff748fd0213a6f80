#include <algorithm>

#include "trainer/losses/loss.h"
#include "trainer/losses/solution_pool.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The maximum a posteriori contrastive loss (Mulamba et al., 2021): how much better than the true
// solution the best point of the solution pool is predicted to be. Predicting zero has no loss,
// unless the true costs are subtracted.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const SolutionList pool = co_await SolutionPool(NearbyObjectives(input, options));

  const std::vector<double> objective = Shifted(
      input.PredictedObjective(), options.subtract_true_costs() ? -1 : 0, input.TrueObjective());
  std::vector<double> excesses = Excesses(input, objective, pool);
  // Subtracting the true objective takes the quadratic terms away too.
  if (options.subtract_true_costs() && HasQuadratic(input.task.milp()))
    AddMultiple(-1, Excesses(input, std::vector<double>(objective.size()), pool), excesses);
  const auto strongest = std::ranges::min_element(excesses);
  co_return {.value = -*strongest,
             .gradient = PullBack(input.task, Difference(input.sign(), input.true_solution,
                                                         pool[strongest - excesses.begin()]))};
}

}  // namespace

LossDefinition ContrastiveMapLoss() {
  return {
      .name = "contrastive-map",
      .defaults = "draws: 4 noise: 0.1 noise_kind: NOISE_KIND_ADDITIVE subtract_true_costs: true",
      .run = Run,
      .solves = NearbySolves,
      .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
