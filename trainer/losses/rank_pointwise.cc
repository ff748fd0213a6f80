#include "trainer/losses/loss.h"
#include "trainer/losses/solution_pool.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The pointwise ranking loss (Mandi et al., 2022): the mean, over feasible solutions, of the
// squared error in the predicted objective.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const SolutionList pool = co_await SolutionPool(NearbyObjectives(input, options));

  const std::vector<double> errors =
      Difference(1, input.PredictedObjective(), input.TrueObjective());
  const auto count = static_cast<double>(pool.size());
  double value = 0;
  std::vector<double> slope(errors.size());
  for (const Doubles point : pool) {
    const double error = Dot(errors, point);
    value += error * error / count;
    AddMultiple(2 * error / count, point, slope);
  }
  co_return {.value = value, .gradient = PullBack(input.task, slope)};
}

}  // namespace

LossDefinition RankPointwiseLoss() {
  return {.name = "rank-pointwise",
          .defaults = "draws: 4 noise: 0.1 noise_kind: NOISE_KIND_ADDITIVE",
          .run = Run,
          .solves = NearbySolves,
          .degree = 2,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
