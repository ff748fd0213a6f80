#include "trainer/losses/loss.h"
#include "trainer/losses/perturbations.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The Fenchel-Young loss of a perturbed optimizer (Berthet et al., 2020; Dalle et al., 2022, for
// multiplicative noise): the true solution's predicted objective less the mean perturbed optimum.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const Perturbations draws(input, options);
  const SolutionList z = co_await Solve(draws.objectives());
  const double share = input.sign() / options.draws();
  LossOutput output{
      .value = input.sign() * input.ValueOf(input.PredictedObjective(), input.true_solution),
      .gradient = Scaled(input.sign(), PullBack(input.task, input.true_solution))};
  for (int m = 0; m < z.size(); ++m)
    output.value -= share * input.ValueOf(draws.objectives()[m], z[m]);
  AddMultiple(-share, draws.SumToPredicted(z), output.gradient);
  co_return output;
}

}  // namespace

LossDefinition PerturbedFenchelYoungLoss() {
  return {.name = kPerturbedFenchelYoungLoss,
          .defaults = "draws: 10 noise: 0.3 noise_kind: NOISE_KIND_ADDITIVE",
          .run = Run,
          .solves = SolvesPerDraw<1>,
          .learns_from_decisions = true,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
