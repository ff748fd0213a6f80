// Earlier samples' costs, and their recent means, as features.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_LAGS_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_LAGS_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Checks the options' lags against their delays, and puts them in order with no repeats.
absl::Status SettleLags(v1::TableOptions& options);

// Whether a stored schema's calendar and recent means are within their ranges.
bool HasValidLags(const v1::TableSchema& schema);

// Copies what AddLags has fitted, apart from the fills.
void CopyFittedLags(const v1::TableSchema& from, v1::TableSchema& to);

// How many features follow those of the table's columns. They are in blocks, first one for each lag
// and then one for each recent mean, with a feature for each cost of a wide table and one in all
// for a long table.
std::int64_t LagFeatureCount(const v1::TableSchema& schema, int costs, bool is_long);

// Adds those features to samples that have been split and encoded, as far as CheckHistory lets them
// stay. The calendar is that of the samples in `fitted`. No other lag slides into the place of one
// that is missing: for lag 7 the value of 14, 21 or 28 before stands in, then the series' level,
// and at last the mean over `fitted`. Isolated spikes are damped.
absl::Status AddLags(const TableRequest& request, std::span<const int> fitted, RawSamples& raw);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_LAGS_H_
