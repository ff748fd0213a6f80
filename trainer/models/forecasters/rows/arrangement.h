// Chooses what a forecaster sees of a data set, before anything is scaled or fitted.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_ARRANGEMENT_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_ARRANGEMENT_H_

#include <span>

#include "trainer/models/forecasters/fit.h"

namespace solvent {

// Returns a forecaster with the fields that InputRows reads, and its `never_negative`. A row for
// each sample lacks its `for_other_costs`. Where the samples do not allow what the spec asks for,
// the rows are the table's own.
v1::Forecaster ArrangeRows(const ForecasterSpec& spec, const Dataset& data,
                           std::span<const int> samples);

// Returns the features of a long table that differ between the costs of a sample and also between
// the samples of a cost, and those that differ only between samples.
v1::RowForEachSample FeaturesOfWholeSamples(const Dataset& data, std::span<const int> samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_ARRANGEMENT_H_
