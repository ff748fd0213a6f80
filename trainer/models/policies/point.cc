// Solves the task under a mixture of the forecasters, as if that were certain.
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/policies/policy.h"

namespace solvent {

PolicyKind PointPolicyKind() {
  return {.stored_as = v1::StoredModel::kPoint,
          .parts =
              [](const v1::StoredModel& model) {
                return PolicyParts{.mixture = &model.point().mixture(),
                                   .source = "the point forecast"};
              },
          .make = [](const v1::StoredModel& model, Device /*device*/) -> std::unique_ptr<Policy> {
            return MakeMixture(model.forecast(), model.point().mixture());
          }};
}

}  // namespace solvent
