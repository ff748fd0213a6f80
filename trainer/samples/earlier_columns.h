// Users often make their own lags, as a column with yesterday's price. Such a column is known by
// its numbers, whatever its name.
#ifndef SOLVENT_TRAINER_SAMPLES_EARLIER_COLUMNS_H_
#define SOLVENT_TRAINER_SAMPLES_EARLIER_COLUMNS_H_

#include <span>

#include "trainer/samples/dataset.h"

namespace solvent {

// Gives the data's schema its `earlier_columns`, from some samples in order of time.
void FindEarlierColumns(std::span<const int> fitted, Dataset& data);

// Damps a value in such a column that neither training nor the cost's other columns come near,
// with a remark. Where many of a sample's costs have one, their level has moved, and all stay.
void DampEarlierColumns(Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_EARLIER_COLUMNS_H_
