// Clients send models to the trainer, so nothing in a forecaster is followed before it is checked.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_CHECKS_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_CHECKS_H_

#include <string_view>

#include "absl/status/status.h"
#include "common/milp.h"
#include "solvent/v1/stored_model.pb.h"

namespace solvent {

// Refuses numbers that are not `count` finite ones or, with `positive`, positive ones.
absl::Status CheckNumbers(std::string_view field, Doubles values, int count, bool positive);

// These check a part of `model` against that model's features and costs.
absl::Status CheckForecaster(const v1::Forecaster& forecaster, const v1::StoredModel& model);
absl::Status CheckAverage(const v1::Average& average, const v1::StoredModel& model);
absl::Status CheckBaselines(const v1::StoredBaselines& baselines, const v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_CHECKS_H_
