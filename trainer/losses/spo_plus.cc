#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// SPO+ (Elmachtoub and Grigas, 2022). To minimize, with z* optimal for the true costs c and z
// optimal for 2 * predicted - c, the loss is the latter objective at z* less that at z. Its
// subgradient is 2 (z* - z), pulled back through the cost map.
LossRun Run(LossInput input, const v1::LossOptions&) {
  std::vector<double> costs(input.true_costs.size());
  for (int k = 0; k < costs.size(); ++k)
    costs[k] = 2 * input.predicted_costs[k] - input.true_costs[k];
  const std::vector<double> objective = ObjectiveFor(input.task, costs);
  const SolutionList z = co_await Solve(objective, costs);
  const std::vector<double> slope = Difference(2 * input.sign(), input.true_solution, z[0]);
  co_return {.value = Dot(objective, slope) / 2, .gradient = PullBack(input.task, slope)};
}

}  // namespace

LossDefinition SpoPlusLoss() {
  return {.name = kSpoPlusLoss, .run = Run, .solves = FixedSolves<1>};
}

}  // namespace solvent
