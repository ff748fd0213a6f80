// Earlier samples' costs as features.
#ifndef SOLVENT_TRAINER_SAMPLES_LAGS_H_
#define SOLVENT_TRAINER_SAMPLES_LAGS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Checks the options' lags against their cost delay, and puts them in order with no repeats.
absl::Status SettleLags(v1::TableOptions& options);

// How many features the lags add after those of the table's columns. They go lag by lag, with one
// for each cost of a wide table and one in all for a long table.
int LagFeatureCount(const v1::TableOptions& options, int costs, bool is_long);

// Adds those features to samples that have been split and encoded. A sample with too little history
// before it leaves its split if its own costs are known, since it is then history for the others,
// and is otherwise refused. `fitted` are the samples whose means stand in for a cost that is
// lacking.
absl::Status AddLags(const TableRequest& request, std::span<const int> fitted, RawSamples& raw);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_LAGS_H_
