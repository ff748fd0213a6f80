#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_ROW_PERIODS_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_ROW_PERIODS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/diagnostics.h"
#include "trainer/files/tables/dates.h"
#include "trainer/samples/table_layout.h"

namespace solvent {

// The rows of one time or, with `every`, of one stretch of time. They make one sample.
struct Period {
  std::string label;
  // When it starts by the local clock, in seconds since 1970, and how many seconds of that clock it
  // lasts. Without `every` it lasts none, and where times are plain numbers it has no start either.
  std::int64_t start = 0;
  std::int64_t length = 0;
  // The first line that has one of its rows.
  int line = 0;
  // Whether its rows state an offset from UTC, and whether they differ in it.
  bool has_offset = false;
  bool changes_offset = false;
};

struct RowPeriods {
  static constexpr int kSecondsInAnHour = 3600;

  // The seconds from the start of a row's period to the row, by the local clock.
  std::int64_t SecondsInto(int row) const {
    return dates[row].clock() - periods[period_of[row]].start;
  }
  // These take a time by the local clock within a period. They say whether the clocks may have
  // skipped it in spring, or shown it twice in autumn.
  bool MayBeSkipped(int period, std::int64_t clock) const;
  bool MayBeRepeated(int period, std::int64_t clock) const;

  // Oldest first.
  std::vector<Period> periods;
  std::vector<int> period_of;
  // Each row's time. It is empty if times are plain numbers.
  std::vector<Date> dates;
  // The usual step between the times of one period, in seconds. It is 0 without `every`.
  int slot_seconds = 0;
};

// Gathers rows into periods by the layout's time. It records the length of a slot in `options`, or
// else holds the table to the length that they have.
absl::StatusOr<RowPeriods> FindPeriods(const Table& table, const Layout& layout,
                                       v1::TableOptions& options, Diagnostics& notes);

// As in "15 minutes".
std::string DescribeSeconds(int seconds);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_ROW_PERIODS_H_
