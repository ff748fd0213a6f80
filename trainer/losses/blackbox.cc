#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The differentiable black-box solver (Vlastelica et al., 2020), under regret. The gradient is how
// the decision changes when the predicted objective moves a step along regret's own gradient, the
// true objective.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const std::vector<double> predicted = input.PredictedObjective();
  const std::vector<double> truth = input.TrueObjective();
  const ObjectiveList objectives = {predicted, Shifted(predicted, options.step(), truth)};
  const SolutionList z = co_await Solve(objectives);
  co_return {
      .value = input.Excess(truth, z[0]),
      .gradient = PullBack(input.task, Difference(input.sign() / options.step(), z[1], z[0]))};
}

}  // namespace

LossDefinition BlackboxLoss() {
  return {.name = "blackbox", .defaults = "step: 0.3", .run = Run, .solves = FixedSolves<2>};
}

}  // namespace solvent
