#include "trainer/losses/loss.h"
#include "trainer/losses/perturbations.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// The mean regret of a perturbed optimizer (Berthet et al., 2020), differentiated through the
// density of the noise. Each draw's baseline is the mean regret of the others.
LossRun Run(LossInput input, const v1::LossOptions& options) {
  const Perturbations draws(input, options);
  const SolutionList z = co_await Solve(draws.objectives());
  const std::vector<double> truth = input.TrueObjective();
  std::vector<double> regrets(z.size());
  for (int m = 0; m < z.size(); ++m) regrets[m] = input.Excess(truth, z[m]);
  LossOutput output{MeanOf(regrets), std::vector<double>(input.predicted_costs.size())};
  for (int m = 0; m < z.size(); ++m) {
    const double weight =
        z.size() == 1 ? regrets[m] : (regrets[m] - output.value) / (options.draws() - 1);
    AddMultiple(weight, draws.Score(m), output.gradient);
  }
  co_return output;
}

}  // namespace

LossDefinition PerturbedOptimizerLoss() {
  return {.name = "perturbed-optimizer",
          .defaults = "draws: 10 noise: 0.5 noise_kind: NOISE_KIND_ADDITIVE",
          .run = Run,
          .solves = SolvesPerDraw<1>,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
