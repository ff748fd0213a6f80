#include <algorithm>

#include "trainer/losses/loss.h"

namespace solvent {
namespace {

// The mean, over the costs that the sample has, of (predicted - true)^2.
LossRun Run(LossInput input, const v1::LossOptions&) {
  const auto count =
      static_cast<double>(input.true_costs.size() - std::ranges::count(input.absent, true));
  LossOutput output{.gradient = std::vector<double>(input.true_costs.size())};
  for (int k = 0; k < input.true_costs.size(); ++k) {
    if (!input.absent.empty() && input.absent[k]) continue;
    const double error = input.predicted_costs[k] - input.true_costs[k];
    output.value += error * error / count;
    output.gradient[k] = 2 * error / count;
  }
  co_return output;
}

}  // namespace

LossDefinition MseLoss() {
  return {.name = kMseLoss,
          .run = Run,
          .solves = FixedSolves<0>,
          .degree = 2,
          .objectives = ObjectiveKinds::kLinearOrQuadratic};
}

}  // namespace solvent
