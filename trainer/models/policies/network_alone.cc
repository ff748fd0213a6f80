// Solves the task under the outputs of a network, which starts from no forecast.
#include "trainer/models/policies/policy.h"

namespace solvent {

PolicyKind NetworkPolicyKind() {
  return {.stored_as = v1::StoredModel::kNetworkAlone,
          .parts =
              [](const v1::StoredModel& model) {
                return PolicyParts{.network = &model.network_alone().network(),
                                   .source = "the model's predictions"};
              },
          .make = [](const v1::StoredModel& model, Device device) -> std::unique_ptr<Policy> {
            return MakeDifferentiableModel(model, device);
          }};
}

}  // namespace solvent
