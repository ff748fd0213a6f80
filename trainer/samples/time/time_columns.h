// Finding the columns that say when each row happened, and reading them.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_TIME_COLUMNS_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_TIME_COLUMNS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/diagnostics.h"
#include "trainer/files/tables/dates.h"
#include "trainer/samples/table_layout.h"

namespace solvent {

// Sets the layout's `time` and `clock` for a table whose rows are in any order, and many of which
// may share a time. The layout's `keys` are taken for neither. It refuses a table with no time.
// Without a stored `schema` it records in `options` what it found, so that new tables are read alike.
absl::Status FindRowTime(const v1::TableSchema* schema, Table& table, Layout& layout,
                         v1::TableOptions& options, Diagnostics& notes);

// Returns each row's time from the layout's `time` and `clock`, by the clock of the options' zone.
// The time column must hold dates, as HoldsDates tells, and a row without one is refused.
absl::StatusOr<std::vector<Date>> ReadRowDates(const Table& table, const Layout& layout,
                                               v1::TableOptions& options);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_TIME_COLUMNS_H_
