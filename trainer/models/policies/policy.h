// A kind of policy is a message in StoredModel's `policy`, one file that defines it, and one line
// of policy_table.cc.
#ifndef SOLVENT_TRAINER_MODELS_POLICIES_POLICY_H_
#define SOLVENT_TRAINER_MODELS_POLICIES_POLICY_H_

#include <memory>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// What others need to know of a stored policy. It points into the model.
struct PolicyParts {
  // The mixture of the forecasters that it starts from, or null.
  const v1::Mixture* mixture = nullptr;
  // What gradients can train of it, or null, and the share of that network's outputs that it takes.
  const v1::Network* network = nullptr;
  double share = 1;
  // How many scenarios its outlook has.
  int scenarios = 1;
  // What a message calls the numbers that it solves under.
  std::string_view source;
};

struct PolicyKind {
  v1::StoredModel::PolicyCase stored_as;
  PolicyParts (*parts)(const v1::StoredModel& model);
  // Checks all of its message but the mixture and the network, which are valid, as the inputs, the
  // forecast and any distribution are. It is null if there is nothing else.
  absl::Status (*check)(const v1::StoredModel& model) = nullptr;
  std::unique_ptr<Policy> (*make)(const v1::StoredModel& model, Device device);
};

std::span<const PolicyKind> AllPolicyKinds();

// The model's inputs and forecast must be valid.
absl::Status CheckPolicy(const v1::StoredModel& model);

// A model with no policy has no parts.
PolicyParts PartsOf(const v1::StoredModel& model);
// The policy must have a network.
v1::Network& MutableNetworkOf(v1::StoredModel& model);

// These take a valid model, which must outlive the result.
std::unique_ptr<Policy> MakePolicy(const v1::StoredModel& model, Device device);
// The policy must have a network. A `start` takes the place of its mixture.
std::unique_ptr<DifferentiableModel> MakeDifferentiableModel(
    const v1::StoredModel& model, Device device, std::shared_ptr<const CostModel> start = nullptr);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_POLICIES_POLICY_H_
