// Puts the samples of a wide or long table in order of time.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_TIME_ORDER_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_TIME_ORDER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Finds what the user did not name of a table's time column, clock, zone and series. They go in the
// layout and the request's options, and the column of dates goes in the samples' schema. Training
// is ordered by that column unless the table gives its own split, so that one which was saved
// newest first does not train on the future.
absl::Status SettleTime(Table& table, Layout& layout, TableRequest& request, TableSamples& samples);

// Returns each sample's time from the layout's time column, in the order in which the samples first
// appear. A long table's sample is as late as its latest row.
absl::StatusOr<std::vector<double>> ReadSampleTimes(const Table& table, const Layout& layout,
                                                    v1::TableOptions& options);

// Names a row for a message, with its time if the layout has one, as in "line 3 (2026-03-01)".
std::string WhereAndWhen(const Table& table, const Layout& layout, int row);

// `times` are those of the layout's time column. Without one, the samples take their dates from the
// schema's column of dates, if it gives each of them one.
Timeline TimelineOf(const RawSamples& raw, std::vector<double> times, const TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_TIME_ORDER_H_
