#ifndef SOLVENT_TRAINER_SAMPLES_TABLE_DATASET_H_
#define SOLVENT_TRAINER_SAMPLES_TABLE_DATASET_H_

#include <string>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Takes a wide or long table through all the stages of loading: raw samples, a split, an encoder
// that is fitted to the training samples, and encoded features. The features are sorted by name, so
// the order of the columns does not matter. Samples that are not for training all go in `test`,
// and blanks in their forecast are left as NaN, for a stored model to fill.
absl::StatusOr<TableSamples> ReadTableSamples(const std::string& file_name, TableFile file,
                                              TableRequest request);

// Splits and encodes a backtest's parsed table for its period `index`, from 0. `first` is the
// schema that the job made of its first period.
absl::StatusOr<Dataset> PeriodOf(const History& history, int index, const v1::TableSchema& first);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TABLE_DATASET_H_
