#ifndef SOLVENT_TRAINER_FILES_TABLES_DATES_H_
#define SOLVENT_TRAINER_FILES_TABLES_DATES_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/history.pb.h"
#include "trainer/files/tables/table.h"

namespace solvent {

struct Date {
  static constexpr int kSecondsInADay = 24 * 60 * 60;

  // Since 1970, in UTC.
  double seconds() const { return static_cast<double>(day) * kSecondsInADay + second - offset; }

  // Since 1970, and since midnight, by the local clock, which people keep their habits by.
  int day = 0;
  int second = 0;
  // The seconds by which that clock is ahead of UTC, if the cell says so.
  int offset = 0;
};

// Whether one of a column's first labels is a date.
bool HoldsDates(const Column& column);

// Whether each of a column's labels is a date or missing, with the day or the month first.
bool HoldsOnlyDates(const Column& column);

// A date for each of a column's labels, or nothing where it is missing. `order` is for dates such
// as 01/02/2026. If it is unspecified, the column must settle it, and it is set.
absl::StatusOr<std::vector<std::optional<Date>>> ReadDates(const Table& table, int column,
                                                           v1::DateOrder& order);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_DATES_H_
