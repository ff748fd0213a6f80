// The periods into which a user's `every` cuts the local clock.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_PERIODS_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_PERIODS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/tables/dates.h"

namespace solvent {

struct PeriodLength {
  enum class Unit : std::uint8_t { kSeconds, kDays, kMonths };

  Unit unit = Unit::kDays;
  int count = 1;
};

// Reads a length such as 15min, 6h, 1d, 1w, 1mo, 1q or 1y. One under a day must divide a day.
absl::StatusOr<PeriodLength> ParsePeriodLength(std::string_view text);

// Returns the start of the period that holds a time. Both are by the local clock, as Date::clock
// is, so their difference is the same for 14:00 on a day of 23, 24 or 25 hours. Weeks start on
// Monday, and quarters and years in January.
std::int64_t StartOfPeriod(const Date& date, PeriodLength length);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_PERIODS_H_
