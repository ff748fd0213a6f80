#include "trainer/losses/imle.h"

#include "trainer/losses/perturbations.h"
#include "trainer/losses/vectors.h"

namespace solvent {

LossRun RunImle(LossInput input, const v1::LossOptions& options, double step) {
  const Perturbations draws(input, options);
  const std::vector<double> truth = input.TrueObjective();
  const double behind = options.two_sided() ? step : 0;
  ObjectiveList objectives;
  for (const std::vector<double>& perturbed : draws.objectives()) {
    objectives.push_back(Shifted(perturbed, -behind, truth));
    objectives.push_back(Shifted(perturbed, step, truth));
  }
  const SolutionList z = co_await Solve(objectives);
  LossOutput output{.gradient = std::vector<double>(input.predicted_costs.size())};
  const double share = 1.0 / options.draws();
  for (int m = 0; m < options.draws(); ++m) {
    output.value += share * input.Excess(truth, z[2 * m]);
    const std::vector<double> slope =
        Difference(input.sign() / (behind + step), z[2 * m + 1], z[2 * m]);
    AddMultiple(share, draws.ToPredicted(m, slope), output.gradient);
  }
  co_return output;
}

LossDefinition ImleLoss() {
  return {
      .name = "imle",
      .defaults = "draws: 5 noise: 0.3 noise_kind: NOISE_KIND_ADDITIVE step: 3 two_sided: false",
      .run =
          [](LossInput input, const v1::LossOptions& options) {
            return RunImle(std::move(input), options, options.step());
          },
      .solves = SolvesPerDraw<2>};
}

}  // namespace solvent
