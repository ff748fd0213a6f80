// Finding the columns that say when each row happened, and reading them.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_TIME_COLUMNS_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_TIME_COLUMNS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/diagnostics.h"
#include "trainer/files/tables/dates.h"
#include "trainer/samples/table_layout.h"

namespace solvent {

// Returns the table's one column of dates, or a long table's `sample` if that holds dates. Several
// columns of different dates are refused unless the file is in order of one already.
// So is a missing date, unless the file is in order and `may_lack_dates`, which gives no column.
// `or_else` ends a refusal with another way out.
absl::StatusOr<std::optional<int>> FindTimeColumn(const Table& table, const Layout& layout,
                                                  v1::DateOrder order, bool may_lack_dates,
                                                  std::string_view or_else);

// Finds the clock column and the zone that go with a training table's column of dates, unless the
// user gave them, and records them in `options`. With a stored `schema` it only checks the table.
absl::Status FindClockAndZone(const v1::TableSchema* schema, const Table& table, int dates,
                              Layout& layout, v1::TableOptions& options, Diagnostics& notes);

// Sets the layout's `time` and `clock` for a table whose rows are in any order, and many of which
// may share a time. The layout's `keys` are taken for neither. It refuses a table with no time.
// Without a stored `schema` it records in `options` what it found, so that new tables are read
// alike.
absl::Status FindRowTime(const v1::TableSchema* schema, Table& table, Layout& layout,
                         v1::TableOptions& options, Diagnostics& notes);

// Returns a date for each of a column's labels as ReadDates does, by the clock of a zone.
absl::StatusOr<std::vector<std::optional<Date>>> ReadLocalDates(const Table& table, int column,
                                                                std::string_view zone_name,
                                                                v1::DateOrder& order);

// Returns each row's time from the layout's `time` and `clock`, by the clock of the options' zone.
// The time column must hold dates, as HoldsDates tells, and a row without one is refused.
absl::StatusOr<std::vector<Date>> ReadRowDates(const Table& table, const Layout& layout,
                                               v1::TableOptions& options);

// Returns the same in seconds since 1970 or, from a time column of numbers, those numbers.
absl::StatusOr<std::vector<double>> ReadRowTimes(const Table& table, const Layout& layout,
                                                 v1::TableOptions& options);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_TIME_COLUMNS_H_
