#include "trainer/losses/loss.h"
#include "trainer/losses/solution_pool.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// Equal objectives, such as a tour's and its reverse's, differ by rounding.
constexpr double kTie = 1e-9;

// The pairwise ranking loss, of the best solution against the rest (Mandi et al., 2022): the mean
// hinge on the true solution's predicted lead over each one that is truly worse.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const SolutionList pool = co_await SolutionPool(NearbyObjectives(input, options));

  const std::vector<double> predicted = Excesses(input, input.PredictedObjective(), pool);
  const std::vector<double> truth = Excesses(input, input.TrueObjective(), pool);
  const double scale = MeanOf(input.cost_scales);
  double value = 0;
  std::vector<double> slopes(pool.size());
  for (int i = 1; i < pool.size(); ++i) {
    const double shortfall = options.margin() * scale - predicted[i];
    if (truth[i] <= kTie * scale || shortfall <= 0) continue;
    slopes[i] = -1 / static_cast<double>(pool.size() - 1);
    value -= slopes[i] * shortfall;
  }
  co_return {.value = value, .gradient = GradientOfExcesses(input, pool, slopes)};
}

}  // namespace

LossDefinition RankPairwiseLoss() {
  return {.name = "rank-pairwise",
          .defaults = "draws: 4 noise: 0.1 noise_kind: NOISE_KIND_ADDITIVE margin: 0.3",
          .run = Run,
          .solves = NearbySolves,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
