#ifndef SOLVENT_TRAINER_FILES_TABLES_DATES_H_
#define SOLVENT_TRAINER_FILES_TABLES_DATES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/history.pb.h"
#include "trainer/files/tables/table.h"

namespace solvent {

struct Date {
  static constexpr int kSecondsInADay = 24 * 60 * 60;

  // Returns the seconds since 1970 began, in UTC.
  double seconds() const { return static_cast<double>(clock() - offset); }
  // Returns the same by the local clock.
  std::int64_t clock() const { return std::int64_t{day} * kSecondsInADay + second; }

  // `day` counts days since 1970, and `second` counts seconds since midnight. Both are by the local
  // clock, because people's habits, and so the costs, follow that clock. 24:00 stays in the day
  // that it ends, as a whole day's seconds.
  int day = 0;
  int second = 0;
  // The seconds by which that clock is ahead of UTC, if the cell says so.
  int offset = 0;
  bool has_offset = false;
};

// Returns the seconds since midnight of a time of day such as 08:00, 8:00 PM or 24:00.
std::optional<int> ParseTimeOfDay(std::string_view text);

// Returns the usual ways to write a time of day such as 08:00, or nothing for any other text.
std::vector<std::string> SpellingsOfTime(std::string_view text);

// Whether one of a column's first labels is a date.
bool HoldsDates(const Column& column);

// Whether each of a column's labels is a date or missing, with the day or the month first.
bool HoldsOnlyDates(const Column& column);

// Returns a date for each of a column's labels, or nothing where the label is missing. `order` says
// whether the day or the month comes first in a date such as 01/02/2026. If it is unspecified, the
// column's own dates must settle the question, and `order` is set to the answer.
absl::StatusOr<std::vector<std::optional<Date>>> ReadDates(const Table& table, int column,
                                                           v1::DateOrder& order);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_DATES_H_
