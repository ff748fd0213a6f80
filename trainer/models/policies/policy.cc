#include "trainer/models/policies/policy.h"

#include <algorithm>
#include <utility>

#include "common/status_macros.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/network.h"

namespace solvent {
namespace {

const PolicyKind* PolicyKindOf(const v1::StoredModel& model) {
  const std::span<const PolicyKind> kinds = AllPolicyKinds();
  const auto found = std::ranges::find(kinds, model.policy_case(), &PolicyKind::stored_as);
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace

absl::Status CheckPolicy(const v1::StoredModel& model) {
  const PolicyKind* kind = PolicyKindOf(model);
  if (kind == nullptr) return BadInput("it is of no known kind");
  const PolicyParts parts = kind->parts(model);
  if (parts.mixture != nullptr) {
    SOLVENT_RETURN_IF_ERROR(Within("mixture", CheckMixture(*parts.mixture, model.forecast())));
    // A mixture forecasts each sample once, for all its tasks.
    if (std::ranges::any_of(model.forecast().forecasters(),
                            [](const v1::Forecaster& one) { return one.network().has_gnn(); }))
      return BadInput("its forecasters cannot see the task");
  }
  if (parts.network != nullptr) {
    SOLVENT_RETURN_IF_ERROR(
        Within("network", CheckNetwork(*parts.network, model.inputs(), model.has_scenarios())));
  }
  return kind->check != nullptr ? kind->check(model) : absl::OkStatus();
}

PolicyParts PartsOf(const v1::StoredModel& model) {
  const PolicyKind* kind = PolicyKindOf(model);
  return kind != nullptr ? kind->parts(model) : PolicyParts();
}

v1::Network& MutableNetworkOf(v1::StoredModel& model) {
  // The network is a part of the model, which is mutable.
  return *const_cast<v1::Network*>(PartsOf(model).network);
}

std::unique_ptr<Policy> MakePolicy(const v1::StoredModel& model, Device device) {
  return PolicyKindOf(model)->make(model, device);
}

std::unique_ptr<DifferentiableModel> MakeDifferentiableModel(
    const v1::StoredModel& model, Device device, std::shared_ptr<const CostModel> start) {
  const PolicyParts parts = PartsOf(model);
  // A network with two heads adds to no costs.
  if (start == nullptr && parts.mixture != nullptr && !parts.network->second_head())
    start = MakeMixture(model.forecast(), *parts.mixture);
  return MakeNetwork(*parts.network, device, {std::move(start), parts.share});
}

}  // namespace solvent
