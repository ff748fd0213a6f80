#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_SMEARING_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_SMEARING_H_

#include <span>

#include "absl/status/statusor.h"
#include "solvent/v1/forecaster.pb.h"
#include "trainer/models/stop_check.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Returns the factors that bring the forecasts of some samples to the mean of their costs. The
// forecaster was fitted to those samples under a transform, and has no smearing yet.
absl::StatusOr<v1::Smearing> FitSmearing(const v1::Forecaster& forecaster, const Dataset& data,
                                         std::span<const int> samples, bool favours_recent,
                                         const StopCheck& check);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_SMEARING_H_
