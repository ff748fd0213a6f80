#include "trainer/losses/loss.h"
#include "trainer/losses/solution_pool.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// Noise-contrastive estimation (Mulamba et al., 2021): the mean, over feasible solutions, of how
// much better each is predicted to be than the true one.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const SolutionList pool = co_await SolutionPool(NearbyObjectives(input, options));

  const std::vector<double> slopes(pool.size(), -1 / static_cast<double>(pool.size()));
  co_return {.value = -MeanOf(Excesses(input, input.PredictedObjective(), pool)),
             .gradient = GradientOfExcesses(input, pool, slopes)};
}

}  // namespace

LossDefinition NceLoss() {
  return {.name = "nce",
          .defaults = "draws: 4 noise: 0.1 noise_kind: NOISE_KIND_ADDITIVE",
          .run = Run,
          .solves = NearbySolves,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
