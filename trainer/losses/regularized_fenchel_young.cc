#include "trainer/losses/frank_wolfe.h"
#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The Fenchel-Young loss (Blondel et al., 2020) of an optimizer with a quadratic regularizer: how
// far the true solution falls short of the regularized optimum, under the regularized objective.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  FrankWolfe search(input, options);
  while (!search.done()) search.Add((co_await Solve(search.NextObjective()))[0]);

  const std::vector<double> optimum = search.Point();
  co_return {
      .value = search.ValueAt(input.true_solution) - search.ValueAt(optimum),
      .gradient = PullBack(input.task, Difference(input.sign(), input.true_solution, optimum))};
}

}  // namespace

LossDefinition RegularizedFenchelYoungLoss() {
  return {.name = "regularized-fenchel-young",
          .defaults = "regularization: 0.03 iterations: 10",
          .run = Run,
          .solves = FrankWolfe::MostSolves,
          .learns_from_decisions = true};
}

}  // namespace solvent
