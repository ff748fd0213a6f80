// Errors over their spreads. NaN stands for one that a sample lacks.
#ifndef SOLVENT_TRAINER_SELECTION_DISTRIBUTION_STANDARD_ERRORS_H_
#define SOLVENT_TRAINER_SELECTION_DISTRIBUTION_STANDARD_ERRORS_H_

#include <span>
#include <vector>

#include "trainer/models/distribution/distribution.h"

namespace solvent {

// Returns a row for each of `samples`, which are the first that `locations` and `spreads` have.
Predictions StandardErrors(const Dataset& data, std::span<const int> samples,
                           const Predictions& locations, const Predictions& spreads);

// Gives a distribution its columns. In a long table, a series with few errors takes a shared one.
void SetColumns(const Dataset& data, std::span<const int> samples, v1::Distribution& distribution);

// For each column, whether it is of task entries, which are the last `entries` costs.
std::vector<bool> ColumnsOfEntries(const v1::Distribution& distribution, int entries);

// Lays out by column errors that go by cost. A shared column borrows from the entries if there are
// any, and else from all costs. A borrowed error is of the same sample, so it keeps what all series
// have in common on that day.
Predictions ByColumn(const Predictions& errors, const v1::Distribution& distribution, int entries);

// Takes from each column as much of its mean as may be luck. The forecast that is kept has been
// fitted to the same samples, and so has that luck in it already.
void ShrinkBiases(Predictions& errors);

// Moves each column's few most extreme errors towards those of all the columns of its kind, which
// say far more about a tail. It changes no error's rank in its column.
void PoolTails(const std::vector<bool>& kinds, Predictions& errors);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_DISTRIBUTION_STANDARD_ERRORS_H_
