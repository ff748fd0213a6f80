// Adaptive I-MLE (Minervini et al., 2023). The step is a multiple of the ratio of the predicted
// objective's length to the true one's. That multiple rises while gradients are sparser than the
// target, and falls otherwise.
#include <algorithm>

#include "trainer/losses/imle.h"
#include "trainer/losses/perturbations.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

// Places in the state.
constexpr int kMultiple = 0;
constexpr int kMeanNonzeros = 1;

constexpr double kIncrement = 1e-3;
constexpr double kMemory = 0.9;

LossRun Run(LossInput input, const v1::LossOptions& options) {
  const double predicted = Length(input.PredictedObjective());
  const double truth = Length(input.TrueObjective());
  const double step = input.state[kMultiple] * (predicted > 0 && truth > 0 ? predicted / truth : 1);
  return RunImle(std::move(input), options, step);
}

std::vector<double> FirstState(const v1::LossOptions& options) {
  return {options.step(), options.target_nonzeros()};
}

void Adapt(const v1::LossOptions& options, std::span<const LossOutput> outputs,
           std::vector<double>& state) {
  double nonzeros = 0;
  for (const LossOutput& output : outputs) {
    nonzeros +=
        static_cast<double>(std::ssize(output.gradient) - std::ranges::count(output.gradient, 0.0));
  }
  state[kMeanNonzeros] = kMemory * state[kMeanNonzeros] +
                         (1 - kMemory) * nonzeros / static_cast<double>(outputs.size());
  const double change = state[kMeanNonzeros] < options.target_nonzeros() ? kIncrement : -kIncrement;
  state[kMultiple] = std::max(state[kMultiple] + change, kIncrement);
}

}  // namespace

LossDefinition AdaptiveImleLoss() {
  return {.name = "adaptive-imle",
          .defaults =
              "draws: 5 noise: 0.3 noise_kind: NOISE_KIND_ADDITIVE step: 1 two_sided: false "
              "target_nonzeros: 8",
          .run = Run,
          .solves = SolvesPerDraw<2>,
          .first_state = FirstState,
          .adapt = Adapt};
}

}  // namespace solvent
