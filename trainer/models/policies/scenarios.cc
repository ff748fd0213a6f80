#include "trainer/models/policies/scenarios.h"

#include <algorithm>
#include <functional>

#include "common/status_macros.h"
#include "trainer/models/checks.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/forecasters/rows/feature_rows.h"
#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

// No job stores nearly so many. This bounds the program that a client's model can ask for.
constexpr int kMostStoredScenarios = 256;

class Scenarios : public Policy {
 public:
  explicit Scenarios(const v1::StoredModel& model)
      : policy_(model.scenarios()),
        inputs_(model.inputs()),
        centre_(MakeMixture(model.forecast(), policy_.mixture())) {}

  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override {
    return SpreadOut(policy_, inputs_.cost_names(), data, cases, centre_->Predict(data, cases));
  }

 private:
  const v1::ScenarioPolicy& policy_;
  const v1::Inputs& inputs_;
  const std::unique_ptr<CostModel> centre_;
};

// How one cost's scenarios lie around its centre.
struct CostScenarios {
  double At(int scenario, double centre, double spread) const {
    return std::clamp(centre + std::max(spread, least_spread) * errors[scenario * stride], low,
                      high);
  }

  Doubles errors;
  size_t stride = 1;
  double least_spread = 0;
  double low = 0;
  double high = 0;
};

std::vector<CostScenarios> ScenariosOfCosts(const v1::ScenarioPolicy& policy,
                                            const CostNames& names, const Dataset& data) {
  std::vector<std::optional<int>> places = FindCosts(names, data);
  // A wide table has the model's costs in its order, however it spells them.
  for (int k = 0; k < places.size() && !data.features_per_cost; ++k) places[k] = k;
  const CostScenarios other{.errors = View(policy.other_errors()),
                            .least_spread = std::ranges::min(policy.least_spreads()),
                            .low = std::ranges::min(policy.lows()),
                            .high = std::ranges::max(policy.highs())};
  std::vector<CostScenarios> costs;
  costs.reserve(places.size());
  for (const std::optional<int> k : places) {
    costs.push_back(!k ? other
                       : CostScenarios{View(policy.errors()).subspan(*k),
                                       View(policy.lows()).size(), policy.least_spreads(*k),
                                       policy.lows(*k), policy.highs(*k)});
  }
  return costs;
}

PolicyParts ScenarioParts(const v1::StoredModel& model) {
  return {.mixture = &model.scenarios().mixture(),
          .scenarios = model.scenarios().errors_size() / model.inputs().cost_names_size(),
          .source = "the forecast's held-out errors"};
}

absl::Status CheckScenarios(const v1::StoredModel& model) {
  const v1::Inputs& inputs = model.inputs();
  const v1::ScenarioPolicy& scenarios = model.scenarios();
  if (inputs.schema().uncertain_entries().empty())
    return BadInput("scenarios need uncertain entries");
  const int width = inputs.cost_names_size();
  const int count = std::clamp(scenarios.errors_size() / width, 1, kMostStoredScenarios);
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("errors", View(scenarios.errors()), count * width, false));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("least_spreads", View(scenarios.least_spreads()), width, true));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("other_errors", View(scenarios.other_errors()),
                                       inputs.features_per_cost() ? count : 0, false));
  if (scenarios.lows_size() != width ||
      !std::ranges::equal(scenarios.lows(), scenarios.highs(), std::less_equal())) {
    return BadInput("each cost needs a low, and a high that is not below it");
  }
  return Within("spread", CheckForecast(scenarios.spread(), inputs));
}

}  // namespace

Outlook SpreadOut(const v1::ScenarioPolicy& policy, const CostNames& names, const Dataset& data,
                  std::span<const Case> cases, const Predictions& centres) {
  const Predictions spreads =
      PredictGiven(policy.spread(), policy.spread().mean(), data, cases, centres);
  const std::vector<CostScenarios> of_cost = ScenariosOfCosts(policy, names, data);
  Outlook outlook;
  for (int s = 0; s < policy.errors_size() / policy.lows_size(); ++s) {
    std::vector<double>& costs = outlook.scenarios.emplace_back(centres).costs;
    for (size_t at = 0; at < costs.size(); ++at) {
      const size_t k = at % centres.width;
      if (data.Has(cases[at / centres.width].sample, k))
        costs[at] = of_cost[k].At(s, costs[at], spreads.costs[at]);
    }
  }
  return outlook;
}

v1::ScenarioPolicy ScenariosForCosts(const v1::ScenarioPolicy& policy, const CostNames& names,
                                     std::span<const std::string> other_names) {
  const std::vector<CostScenarios> costs = ScenariosOfCosts(
      policy, names,
      {.cost_names = {other_names.begin(), other_names.end()}, .features_per_cost = true});
  v1::ScenarioPolicy other = policy;
  for (auto* numbers : {other.mutable_errors(), other.mutable_least_spreads(), other.mutable_lows(),
                        other.mutable_highs()}) {
    numbers->Clear();
  }
  for (int s = 0; s < policy.other_errors_size(); ++s) {
    for (const CostScenarios& cost : costs) other.add_errors(cost.errors[s * cost.stride]);
  }
  for (const CostScenarios& cost : costs) {
    other.add_least_spreads(cost.least_spread);
    other.add_lows(cost.low);
    other.add_highs(cost.high);
  }
  return other;
}

PolicyKind ScenarioPolicyKind() {
  return {v1::StoredModel::kScenarios, ScenarioParts, CheckScenarios,
          [](const v1::StoredModel& model, Device /*device*/) -> std::unique_ptr<Policy> {
            return std::make_unique<Scenarios>(model);
          }};
}

}  // namespace solvent
