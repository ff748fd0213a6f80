#include <algorithm>
#include <cmath>

#include "trainer/losses/loss.h"
#include "trainer/losses/solution_pool.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The logarithms of probabilities in proportion to exp(-value / temperature).
std::vector<double> LogSoftmin(std::vector<double> values, double temperature) {
  const double least = std::ranges::min(values);
  double sum = 0;
  for (double& value : values) {
    value = (least - value) / temperature;
    sum += std::exp(value);
  }
  const double log_sum = std::log(sum);
  for (double& value : values) value -= log_sum;
  return values;
}

// The listwise ranking loss (Mandi et al., 2022): the cross-entropy between the softmax of the
// solutions' true objectives and that of their predicted ones.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const SolutionList pool = co_await SolutionPool(NearbyObjectives(input, options));

  const double temperature = options.temperature() * MeanOf(input.cost_scales);
  const std::vector<double> predicted =
      LogSoftmin(Excesses(input, input.PredictedObjective(), pool), temperature);
  const std::vector<double> truth =
      LogSoftmin(Excesses(input, input.TrueObjective(), pool), temperature);
  double value = 0;
  std::vector<double> slopes(pool.size());
  for (int i = 0; i < pool.size(); ++i) {
    const double probability = std::exp(truth[i]);
    value -= probability * predicted[i];
    slopes[i] = (probability - std::exp(predicted[i])) / temperature;
  }
  co_return {.value = value, .gradient = GradientOfExcesses(input, pool, slopes)};
}

}  // namespace

LossDefinition RankListwiseLoss() {
  return {.name = "rank-listwise",
          .defaults = "draws: 4 noise: 0.1 noise_kind: NOISE_KIND_ADDITIVE temperature: 0.3",
          .run = Run,
          .solves = NearbySolves,
          .degree = 0,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
