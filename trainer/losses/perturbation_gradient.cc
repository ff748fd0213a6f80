#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The perturbation gradient loss (Huang and Gupta, 2024). A decision's true cost is the derivative
// of the predicted optimal value in the direction of the true objective. This is a backward or a
// central difference for that derivative, less the true optimum.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const std::vector<double> predicted = input.PredictedObjective();
  const std::vector<double> truth = input.TrueObjective();
  const double ahead = options.two_sided() ? options.step() : 0;
  const ObjectiveList objectives = {Shifted(predicted, ahead, truth),
                                    Shifted(predicted, -options.step(), truth)};
  const SolutionList z = co_await Solve(objectives);
  const double width = ahead + options.step();
  co_return {
      .value = (input.Excess(objectives[0], z[0]) - input.Excess(objectives[1], z[1])) / width,
      .gradient = PullBack(input.task, Difference(input.sign() / width, z[0], z[1]))};
}

}  // namespace

LossDefinition PerturbationGradientLoss() {
  return {.name = "perturbation-gradient",
          .defaults = "step: 0.3 two_sided: true",
          .run = Run,
          .solves = FixedSolves<2>};
}

}  // namespace solvent
