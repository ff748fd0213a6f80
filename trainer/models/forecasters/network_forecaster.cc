// A network that the training loop has fitted by squared error. It may see the task.
#include "common/status_macros.h"
#include "trainer/models/forecasters/forecaster_kind.h"
#include "trainer/models/network.h"

namespace solvent {

ForecasterKind NetworkKind() {
  return {.name = "network",
          .stored_as = v1::Forecaster::kNetwork,
          .check =
              [](const v1::Forecaster& forecaster, const v1::Inputs& inputs) {
                if (forecaster.corrects_forecast())
                  return BadInput("a network cannot use the user's forecast");
                return CheckNetwork(forecaster.network(), inputs);
              },
          .predict =
              [](const v1::Forecaster& forecaster, const Dataset& data, std::span<const Case> cases,
                 const Predictions& /*given*/) {
                return MakeNetwork(forecaster.network(), Device::kCpu)->Predict(data, cases);
              }};
}

}  // namespace solvent
