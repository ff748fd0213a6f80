// Finding and reading the column that puts samples in order of time.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_ORDER_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_ORDER_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Returns the time in each of some rows, from a column of dates or numbers.
absl::StatusOr<std::vector<double>> ReadTimes(const Table& table, int column,
                                              std::span<const int> rows, v1::TableOptions& options);

// Returns each sample's time from the layout's time column, in the order in which the samples first
// appear. A long table's sample is as late as its latest row.
absl::StatusOr<std::vector<double>> ReadSampleTimes(const Table& table, const Layout& layout,
                                                    v1::TableOptions& options);

// Names a row for a message, with its time if the layout has one, as in "line 3 (2026-03-01)".
std::string WhereAndWhen(const Table& table, const Layout& layout, int row);

// Gives the layout the column that puts a table in order of time, where the user named none, so
// that a table saved newest first does not train on the future. That is its one column of dates, or
// a long table's `sample`. Several columns of dates are refused unless the file is in order of one
// already.
absl::Status AdoptTimeColumn(const Table& table, const TableRequest& request, Layout& layout);

// `times` are those of the layout's time column. Without one, the samples take their dates from the
// column that would be adopted for it, if there is such a column.
Timeline TimelineOf(const RawSamples& raw, std::vector<double> times, const TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_ORDER_H_
