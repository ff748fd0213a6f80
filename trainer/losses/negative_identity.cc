#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// Identity with projection (Sahoo et al., 2023), under regret: a minimizing solver's Jacobian is
// taken to be -I. Regret's gradient is the same at every decision, so without the projection onto
// the unit sphere the predictions grow for ever.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const std::vector<double> predicted = input.PredictedObjective();
  const std::vector<double> truth = input.TrueObjective();
  const SolutionList z = co_await Solve(predicted);
  const double length = Length(predicted);
  const std::vector<double> slope =
      options.normalize() && length > 0
          ? Scaled(-1 / length,
                   Shifted(truth, -Dot(predicted, truth) / (length * length), predicted))
          : Scaled(-1 / MeanOf(input.cost_scales), truth);
  co_return {.value = input.Excess(truth, z[0]), .gradient = PullBack(input.task, slope)};
}

}  // namespace

LossDefinition NegativeIdentityLoss() {
  return {.name = "negative-identity",
          .defaults = "normalize: true",
          .run = Run,
          .solves = FixedSolves<1>};
}

}  // namespace solvent
