#include "trainer/samples/time/periods.h"

#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/time/civil_time.h"
#include "common/status_macros.h"
#include "re2/re2.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

struct LengthWord {
  const char* pattern;
  PeriodLength length;
};

// A lone m is left out, since it means minutes to some and months to others.
constexpr auto kLengthWords = std::to_array<LengthWord>({
    {"s|secs?|seconds?", {PeriodLength::Unit::kSeconds, 1}},
    {"mins?|minutes?", {PeriodLength::Unit::kSeconds, 60}},
    {"h|hrs?|hours?|hourly", {PeriodLength::Unit::kSeconds, 3600}},
    {"d|days?|daily", {PeriodLength::Unit::kDays, 1}},
    {"w|weeks?|weekly", {PeriodLength::Unit::kDays, 7}},
    {"mo|months?|monthly", {PeriodLength::Unit::kMonths, 1}},
    {"q|quarters?|quarterly", {PeriodLength::Unit::kMonths, 3}},
    {"y|years?|yearly", {PeriodLength::Unit::kMonths, 12}},
});

std::int64_t RoundDownTo(std::int64_t value, std::int64_t step) {
  return value - (value % step + step) % step;
}

}  // namespace

absl::StatusOr<PeriodLength> ParsePeriodLength(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(text);
  for (const auto& [pattern, one] : kLengthWords) {
    std::string digits;
    if (!RE2::FullMatch(lower, absl::StrCat(R"(\s*([1-9]\d{0,4})?\s*(?:)", pattern, R"()\s*)"),
                        &digits)) {
      continue;
    }
    const int count = one.count * (digits.empty() ? 1 : std::stoi(digits));
    if (one.unit != PeriodLength::Unit::kSeconds) return PeriodLength{one.unit, count};
    if (count % Date::kSecondsInADay == 0)
      return PeriodLength{PeriodLength::Unit::kDays, count / Date::kSecondsInADay};
    if (Date::kSecondsInADay % count == 0) return PeriodLength{one.unit, count};
    return BadInput("`every` is ", Quote(text), ", which neither divides a day nor is whole days");
  }
  return BadInput("`every` is ", Quote(text),
                  "; it needs a length such as 15min, 6h, 1d, 1w, 1mo, 1q or 1y");
}

std::int64_t StartOfPeriod(const Date& date, PeriodLength length) {
  // 1970 began on a Thursday.
  constexpr int kFirstMonday = 4;
  if (length.unit == PeriodLength::Unit::kSeconds) return RoundDownTo(date.clock(), length.count);
  if (length.unit == PeriodLength::Unit::kDays) {
    return (RoundDownTo(date.day - kFirstMonday, length.count) + kFirstMonday) *
           Date::kSecondsInADay;
  }
  const std::int64_t month = absl::CivilMonth(absl::CivilDay() + date.day) - absl::CivilMonth();
  return absl::CivilSecond(absl::CivilMonth() + RoundDownTo(month, length.count)) -
         absl::CivilSecond();
}

}  // namespace solvent
