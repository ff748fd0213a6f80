#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// SPO+ (Elmachtoub and Grigas, 2022). To minimize, with z* optimal for the true costs c and z
// optimal for 2 * predicted - c, the loss is the latter objective at z* less that at z. Its
// subgradient is 2 (z* - z), pulled back through the cost map. Quadratic terms are in both
// objectives once, since twice the known terms less the known terms is that.
LossRun Run(LossInput input, const v1::LossOptions&) {
  std::vector<double> costs(input.true_costs.size());
  for (int k = 0; k < costs.size(); ++k)
    costs[k] = 2 * input.predicted_costs[k] - input.true_costs[k];
  const std::vector<double> objective = ObjectiveFor(input.task, costs);
  const SolutionList z = co_await Solve(objective, costs);
  // An oracle may be a heuristic. A point that is truly better than its optimum takes that place.
  const v1::Milp& milp = input.task.milp();
  if (milp.has_oracle() && input.Excess(input.TrueObjective(), z[0]) < 0)
    input.true_solution = z[0];
  const double curved =
      input.sign() * (QuadraticAt(milp, input.true_solution) - QuadraticAt(milp, z[0]));
  const std::vector<double> slope = Difference(2 * input.sign(), input.true_solution, z[0]);
  co_return {.value = Dot(objective, slope) / 2 + curved, .gradient = PullBack(input.task, slope)};
}

}  // namespace

LossDefinition SpoPlusLoss() {
  return {.name = kSpoPlusLoss,
          .run = Run,
          .solves = FixedSolves<1>,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
