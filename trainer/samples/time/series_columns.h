// The columns that divide a table's samples into series, such as one for each store.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_SERIES_COLUMNS_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_SERIES_COLUMNS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trainer/samples/table_layout.h"

namespace solvent {

// Returns the column that plainly divides a wide table into series: rows share a time or a day, but
// those of one label never do, and no other column divides them otherwise. `clocks` are the rows'
// times, in local seconds if `are_dates`.
std::optional<int> FindSeriesColumn(const Table& table, const Layout& layout,
                                    std::span<const double> clocks, bool are_dates);

// Names the series of each of some rows, alike in every table. Without series, all names are empty.
std::vector<std::string> SeriesOfRows(const Table& table, const Layout& layout,
                                      std::span<const int> rows);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_SERIES_COLUMNS_H_
