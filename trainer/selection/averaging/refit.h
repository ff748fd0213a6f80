// Fitting a model's forecasters to newer samples, with the settings and weights that it has.
#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_REFIT_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_REFIT_H_

#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/forecasters/fit.h"

namespace solvent {

// Returns all that a forecast holds, with any that stand in for the others.
std::vector<v1::Forecaster*> ForecastersIn(v1::Forecast& forecast);

// Whether the model decides by forecasters whose settings it holds, and that all suit the data.
bool CanRefit(const v1::StoredModel& model, const Dataset& data);

// Fits them to `request.samples`. With `baselines` it fits those too, and otherwise drops them.
// CanRefit must hold.
absl::Status Refit(const Dataset& data, FitRequest request, bool baselines, v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_REFIT_H_
