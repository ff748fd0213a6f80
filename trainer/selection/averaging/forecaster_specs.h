// The forecasters that the auto recipe averages.
#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_FORECASTER_SPECS_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_FORECASTER_SPECS_H_

#include <vector>

#include "trainer/models/forecasters/fit.h"

namespace solvent {

// The places of the baselines among the forecasters.
inline constexpr int kMeanForecaster = 0;
inline constexpr int kRidgeForecaster = 1;
inline constexpr int kTreesForecaster = 2;

// The name of the one that forecasts each cost's usual distance from the recent level.
inline constexpr std::string_view kRecentMeanForecaster = "recent mean";

// Returns the three baselines, in that order.
std::vector<ForecasterSpec> BaselineSpecs(const Dataset& data);

// Returns the baselines, and then the other forecasters that suit the data. A job's saved
// forecasters are known by their places here, and by their names.
std::vector<ForecasterSpec> ForecasterSpecs(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_FORECASTER_SPECS_H_
