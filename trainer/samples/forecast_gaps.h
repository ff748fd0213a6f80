// Blank cells in the user's own forecast.
#ifndef SOLVENT_TRAINER_SAMPLES_FORECAST_GAPS_H_
#define SOLVENT_TRAINER_SAMPLES_FORECAST_GAPS_H_

#include <span>
#include <string>
#include <vector>

#include "trainer/files/diagnostics.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Returns the samples whose forecast has a blank, which is NaN until it is filled.
std::vector<int> SamplesWithForecastGaps(const Dataset& data);

// Says which samples those are, as the start of a note.
std::string DescribeForecastGaps(const Dataset& data, std::span<const int> samples);

// Gives each blank the mean of its cost's forecasts in the `fitted` samples, as a missing feature
// gets. A forecast with too many blanks for that is taken away, with a warning.
void FillForecastGaps(std::span<const int> fitted, Dataset& data, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_FORECAST_GAPS_H_
