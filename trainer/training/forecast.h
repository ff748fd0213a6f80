// The plain regression that a stored model keeps beside its own weights. Decision-focused training
// bends a model's outputs away from forecasts, so they cannot say what a decision will earn.
#ifndef SOLVENT_TRAINER_TRAINING_FORECAST_H_
#define SOLVENT_TRAINER_TRAINING_FORECAST_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/data/dataset.h"
#include "trainer/models/device.h"
#include "trainer/problems/task_family.h"

namespace solvent {

// The regression for `model`: whichever of `regressions` has the least squared error on the
// validation samples. Least squares joins them unless one of them already fits the costs themselves
// and not their logarithms. `data` holds costs.
absl::StatusOr<v1::StoredModel> BestForecast(const v1::StoredModel& model,
                                             std::vector<const v1::StoredModel*> regressions,
                                             const Dataset& data, const TaskFamily& family,
                                             std::uint64_t seed, Device device);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_FORECAST_H_
