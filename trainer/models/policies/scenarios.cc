#include "trainer/models/policies/scenarios.h"

#include <algorithm>
#include <functional>

#include "common/status_macros.h"
#include "trainer/models/checks.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

// No job stores nearly so many. This bounds the program that a client's model can ask for.
constexpr int kMostStoredScenarios = 256;

class Scenarios : public Policy {
 public:
  explicit Scenarios(const v1::StoredModel& model)
      : policy_(model.scenarios()), centre_(MakeMixture(model.forecast(), policy_.mixture())) {}

  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override {
    const Predictions centres = centre_->Predict(data, cases);
    const v1::Forecast& spread = policy_.spread();
    return SpreadOut(policy_, centres, PredictGiven(spread, spread.mean(), data, cases, centres));
  }

 private:
  const v1::ScenarioPolicy& policy_;
  const std::unique_ptr<CostModel> centre_;
};

PolicyParts ScenarioParts(const v1::StoredModel& model) {
  return {.mixture = &model.scenarios().mixture(),
          .scenarios = model.scenarios().errors_size() / model.inputs().cost_names_size(),
          .source = "the forecast's held-out errors"};
}

absl::Status CheckScenarios(const v1::StoredModel& model) {
  const v1::Inputs& inputs = model.inputs();
  const v1::ScenarioPolicy& scenarios = model.scenarios();
  if (inputs.features_per_cost() || inputs.schema().uncertain_entries().empty())
    return BadInput("scenarios need a wide table with uncertain entries");
  const int width = inputs.cost_names_size();
  const int count = std::clamp(scenarios.errors_size() / width, 1, kMostStoredScenarios);
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("errors", View(scenarios.errors()), count * width, false));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("least_spreads", View(scenarios.least_spreads()), width, true));
  if (scenarios.lows_size() != width ||
      !std::ranges::equal(scenarios.lows(), scenarios.highs(), std::less_equal())) {
    return BadInput("each cost needs a low, and a high that is not below it");
  }
  return Within("spread", CheckForecast(scenarios.spread(), inputs));
}

}  // namespace

Outlook SpreadOut(const v1::ScenarioPolicy& policy, const Predictions& centres,
                  const Predictions& spreads) {
  const auto width = static_cast<int>(centres.width);
  Outlook outlook;
  for (int first = 0; first < policy.errors_size(); first += width) {
    std::vector<double>& costs = outlook.scenarios.emplace_back(centres).costs;
    for (size_t at = 0; at < costs.size(); ++at) {
      const auto k = static_cast<int>(at % width);
      const double spread = std::max(spreads.costs[at], policy.least_spreads(k));
      costs[at] = std::clamp(costs[at] + spread * policy.errors(first + k), policy.lows(k),
                             policy.highs(k));
    }
  }
  return outlook;
}

PolicyKind ScenarioPolicyKind() {
  return {v1::StoredModel::kScenarios, ScenarioParts, CheckScenarios,
          [](const v1::StoredModel& model, Device /*device*/) -> std::unique_ptr<Policy> {
            return std::make_unique<Scenarios>(model);
          }};
}

}  // namespace solvent
