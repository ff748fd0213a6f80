// A table's own calendar: the periods that its samples stand for, such as working days or months.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_CALENDAR_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_CALENDAR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvent/v1/history.pb.h"
#include "trainer/samples/time/periods.h"
#include "trainer/samples/time/zones.h"

namespace solvent {

// Where a time lies in a calendar.
struct Period {
  // It counts all periods, open or not, so it tells any two apart.
  std::int64_t number = 0;
  // How many open periods lie before it, from an arbitrary start. Lags count these.
  std::int64_t place = 0;
  // Whether it counts, as Friday does and Saturday does not among working days.
  bool is_open = true;
};

// Finds the calendar of some series' times, which rise within each series. With a user's `length`
// it finds only which of those periods are open. Times that keep to no period give no unit.
v1::Calendar FitCalendar(std::span<const std::vector<double>> times, bool are_dates,
                         const Zone& zone, std::optional<PeriodLength> length);

bool IsValidCalendar(const v1::Calendar& calendar);

// The calendar must have a unit. A date's `time` is its instant.
Period PeriodAt(const v1::Calendar& calendar, const Zone& zone, double time);

// Whether periods are counted as time passes, and not by the clock, which summer time moves.
bool CountsPassingTime(const v1::Calendar& calendar);

// How many open periods it takes for habits to come round: a day of hours, a week of days or a year
// of months. It is 1 if there is no such season.
int SeasonOf(const v1::Calendar& calendar);

// How many open periods in a row may pass without a sample, as over a holiday.
std::int64_t LongestBreak(const v1::Calendar& calendar);

// Names the periods, as in "working days, 5 to a week".
std::string DescribePeriods(const v1::Calendar& calendar);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_CALENDAR_H_
