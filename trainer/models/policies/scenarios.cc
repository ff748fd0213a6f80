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
      : policy_(model.scenarios()), centre_(MakeMixture(model.forecast(), policy_.mixture())) {}

  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override {
    return SpreadOut(policy_, data, cases, centre_->Predict(data, cases));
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

Outlook SpreadOut(const v1::ScenarioPolicy& policy, const Dataset& data,
                  std::span<const Case> cases, const Predictions& centres) {
  const Predictions spreads =
      PredictGiven(policy.spread(), policy.spread().mean(), data, cases, centres);
  const auto width = static_cast<int>(centres.width);
  Outlook outlook;
  for (int first = 0; first < policy.errors_size(); first += width) {
    std::vector<double>& costs = outlook.scenarios.emplace_back(centres).costs;
    for (size_t at = 0; at < costs.size(); ++at) {
      const auto k = static_cast<int>(at % width);
      if (!data.Has(cases[at / width].sample, k)) continue;
      const double spread = std::max(spreads.costs[at], policy.least_spreads(k));
      costs[at] = std::clamp(costs[at] + spread * policy.errors(first + k), policy.lows(k),
                             policy.highs(k));
    }
  }
  return outlook;
}

v1::ScenarioPolicy ScenariosForCosts(const v1::ScenarioPolicy& policy, const CostNames& names,
                                     std::span<const std::string> other_names) {
  const std::vector<std::optional<int>> places = FindCosts(names, other_names);
  v1::ScenarioPolicy other = policy;
  for (auto* numbers : {other.mutable_errors(), other.mutable_least_spreads(), other.mutable_lows(),
                        other.mutable_highs()}) {
    numbers->Clear();
  }
  for (int s = 0; s < policy.other_errors_size(); ++s) {
    for (const std::optional<int> k : places)
      other.add_errors(k ? policy.errors(s * names.size() + *k) : policy.other_errors(s));
  }
  const double least_spread = std::ranges::min(policy.least_spreads());
  const double low = std::ranges::min(policy.lows());
  const double high = std::ranges::max(policy.highs());
  for (const std::optional<int> k : places) {
    other.add_least_spreads(k ? policy.least_spreads(*k) : least_spread);
    other.add_lows(k ? policy.lows(*k) : low);
    other.add_highs(k ? policy.highs(*k) : high);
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
