#include "trainer/models/policies/scenarios.h"

#include <utility>

#include "common/status_macros.h"
#include "trainer/models/distribution/checks.h"
#include "trainer/models/distribution/planning.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

class Scenarios : public Policy {
 public:
  Scenarios(std::unique_ptr<CostModel> centre, const v1::Distribution& distribution,
            const v1::Planning* planning)
      : centre_(std::move(centre)), distribution_(distribution), planning_(planning) {}

  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override {
    return OutlookOf(distribution_, planning_, data, cases,
                     Locate(distribution_, data, cases, centre_->Predict(data, cases)));
  }

 private:
  const std::unique_ptr<CostModel> centre_;
  const v1::Distribution& distribution_;
  const v1::Planning* const planning_;
};

class TunedScenarios : public Policy {
 public:
  TunedScenarios(std::shared_ptr<const Policy> untuned, std::unique_ptr<CostModel> network)
      : untuned_(std::move(untuned)), network_(std::move(network)) {}

  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override {
    Outlook outlook = untuned_->Foresee(data, cases);
    if (outlook.stance) Tune(network_->Predict(data, cases), *outlook.stance);
    return outlook;
  }

 private:
  const std::shared_ptr<const Policy> untuned_;
  const std::unique_ptr<CostModel> network_;
};

std::unique_ptr<Policy> MakeScenarioPolicy(const v1::StoredModel& model, Device device) {
  const v1::ScenarioPolicy& policy = model.scenarios();
  auto untuned = std::make_unique<Scenarios>(MakeMixture(model.forecast(), policy.mixture()),
                                             model.distribution(),
                                             policy.has_planning() ? &policy.planning() : nullptr);
  if (!policy.has_network()) return untuned;
  return Tuned(std::move(untuned), MakeDifferentiableModel(model, device));
}

PolicyParts ScenarioParts(const v1::StoredModel& model) {
  const v1::ScenarioPolicy& policy = model.scenarios();
  const int errors =
      policy.has_planning() ? policy.planning().errors_size() : model.distribution().errors_size();
  return {.mixture = &policy.mixture(),
          .network = policy.has_network() ? &policy.network() : nullptr,
          .share = policy.has_network() ? policy.share() : 1,
          .scenarios = errors / std::max(model.distribution().column_count(), 1),
          .source = "the forecast's held-out errors"};
}

absl::Status CheckScenarios(const v1::StoredModel& model) {
  const v1::ScenarioPolicy& policy = model.scenarios();
  if (!model.has_distribution()) return BadInput("scenarios need a distribution");
  if (policy.has_planning())
    SOLVENT_RETURN_IF_ERROR(
        Within("planning", CheckPlanning(policy.planning(), model.distribution())));
  if (!policy.has_planning() && model.inputs().schema().uncertain_entries().empty())
    return BadInput("scenarios of costs alone need `planning`");
  if (policy.has_planning() && model.has_carrying())
    return BadInput("`planning` does not go with `carrying`");
  if (!policy.has_network()) return absl::OkStatus();
  if (!policy.has_planning() || policy.network().log_link())
    return BadInput("a network that tunes scenarios needs `planning`, and has no log link");
  if (policy.share() > 0 && policy.share() <= 1) return absl::OkStatus();
  return BadInput("share is ", policy.share(), "; it must be above 0, and at most 1");
}

}  // namespace

Outlook OutlookOf(const v1::Distribution& distribution, const v1::Planning* planning,
                  const Dataset& data, std::span<const Case> cases, Spread spread) {
  Outlook outlook = SpreadOut(distribution, data, cases, spread);
  if (planning != nullptr) outlook.stance = {&distribution, planning, std::move(spread)};
  return outlook;
}

std::unique_ptr<Policy> Tuned(std::shared_ptr<const Policy> untuned,
                              std::unique_ptr<CostModel> network) {
  return std::make_unique<TunedScenarios>(std::move(untuned), std::move(network));
}

std::unique_ptr<Policy> MakeRival(const v1::StoredModel& model, const Dataset& data) {
  const v1::Rival& rival = model.rival();
  const bool is_users = rival.centre() == v1::Rival::CENTRE_USERS_FORECAST;
  if (!model.has_rival() || (is_users && data.forecasts.empty())) return nullptr;
  const v1::Forecaster* baseline = &model.baselines().mean();
  if (rival.centre() == v1::Rival::CENTRE_RIDGE) baseline = &model.baselines().ridge();
  if (rival.centre() == v1::Rival::CENTRE_BOOSTED_TREES)
    baseline = &model.baselines().boosted_trees();
  return std::make_unique<Scenarios>(
      is_users ? std::make_unique<GivenForecast>() : MakeForecaster(*baseline),
      rival.distribution(), rival.has_planning() ? &rival.planning() : nullptr);
}

PolicyKind ScenarioPolicyKind() {
  return {v1::StoredModel::kScenarios, ScenarioParts, CheckScenarios, MakeScenarioPolicy};
}

}  // namespace solvent
