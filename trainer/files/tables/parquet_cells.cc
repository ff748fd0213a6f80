#include "trainer/files/tables/parquet_cells.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "arrow/type.h"
#include "arrow/util/key_value_metadata.h"
#include "common/status_macros.h"
#include "nlohmann/json.hpp"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

std::string ClockText(absl::Time time, absl::TimeZone clock, bool with_offset) {
  const std::string text = absl::FormatTime(
      with_offset ? "%E4Y-%m-%d %H:%M:%E*S%Ez" : "%E4Y-%m-%d %H:%M:%E*S", time, clock);
  return std::string(absl::StripSuffix(text, " 00:00:00"));
}

// Writes the start of a period that pandas numbers from 1970, given how to find that start. Numbers
// that no real date has are clamped, so that no product overflows.
template <typename Start>
TickWriter CalendarWriter(Start start) {
  return [start](std::int64_t number) {
    return absl::FormatCivilTime(start(std::clamp<std::int64_t>(number, -1e9, 1e9)));
  };
}

// `anchor` names the day on which a week ends, or the month in which a fiscal year does.
TickWriter CalendarPeriodWriter(std::string_view unit, std::string_view anchor) {
  constexpr auto kDays =
      std::to_array<std::string_view>({"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"});
  constexpr auto kMonths = std::to_array<std::string_view>(
      {"DEC", "NOV", "OCT", "SEP", "AUG", "JUL", "JUN", "MAY", "APR", "MAR", "FEB", "JAN"});
  constexpr absl::CivilDay kFirstMonday(1969, 12, 29);
  if (unit == "W") {
    const auto late = (std::ranges::find(kDays, anchor) - kDays.begin()) % std::ssize(kDays);
    return CalendarWriter([=](std::int64_t week) { return kFirstMonday + 7 * (week - 1) + late; });
  }
  if (unit == "B") {
    return CalendarWriter([=](std::int64_t day) {
      // The first business day of 1970 was a Thursday.
      const std::int64_t weekday = ((day + 3) % 5 + 5) % 5;
      return kFirstMonday + (day + 3 - weekday) / 5 * 7 + weekday;
    });
  }
  const int months = unit == "M" ? 1 : unit == "Q" ? 3 : 12;
  if (months == 12 && unit != "Y" && unit != "A") return nullptr;
  const auto early = (std::ranges::find(kMonths, anchor) - kMonths.begin()) % std::ssize(kMonths);
  return CalendarWriter(
      [=](std::int64_t period) { return absl::CivilMonth() + months * period - early; });
}

// Before pandas 2.2, the units below a day had other letters.
TickWriter EvenPeriodWriter(std::string_view unit) {
  struct Unit {
    std::string_view name;
    std::string_view older_name;
    absl::Duration length;
  };
  constexpr auto kUnits = std::to_array<Unit>({{"D", "D", absl::Hours(24)},
                                               {"h", "H", absl::Hours(1)},
                                               {"min", "T", absl::Minutes(1)},
                                               {"s", "S", absl::Seconds(1)},
                                               {"ms", "L", absl::Milliseconds(1)},
                                               {"us", "U", absl::Microseconds(1)},
                                               {"ns", "N", absl::Nanoseconds(1)}});
  for (const Unit& one : kUnits) {
    if (unit != one.name && unit != one.older_name) continue;
    return [length = one.length](std::int64_t period) {
      return ClockText(absl::UnixEpoch() + period * length, absl::UTCTimeZone(), false);
    };
  }
  return nullptr;
}

}  // namespace

std::int64_t TicksInASecond(arrow::TimeUnit::type unit) {
  return std::llround(std::pow(1000, static_cast<int>(unit)));
}

// The zones come from the C++ library, which has its own copy where the system has none.
TickWriter TimestampWriter(const arrow::TimestampType& type) {
  absl::Time midnight = absl::UnixEpoch();
  const bool has_zone = !type.timezone().empty();
  const bool is_named = has_zone && !absl::ParseTime("%Ez", type.timezone(), &midnight, nullptr);
  const std::chrono::time_zone* zone =
      is_named ? std::chrono::locate_zone(type.timezone()) : nullptr;
  absl::TimeZone clock =
      absl::FixedTimeZone(is_named ? 0 : static_cast<int>(-absl::ToUnixSeconds(midnight)));
  const absl::Duration tick = absl::Seconds(1) / TicksInASecond(type.unit());
  return [=, period = std::chrono::sys_info{}](std::int64_t ticks) mutable {
    const absl::Time time = absl::UnixEpoch() + ticks * tick;
    const std::chrono::sys_seconds second(
        std::chrono::seconds(std::clamp<std::int64_t>(absl::ToUnixSeconds(time), -1e10, 1e10)));
    if (is_named && (second < period.begin || second >= period.end)) {
      period = zone->get_info(second);
      clock = absl::FixedTimeZone(static_cast<int>(period.offset.count()));
    }
    return ClockText(time, clock, has_zone);
  };
}

TickWriter TimeOfDayWriter(arrow::TimeUnit::type unit) {
  return [tick = absl::Seconds(1) / TicksInASecond(unit)](std::int64_t ticks) {
    return absl::FormatTime("%H:%M:%E*S", absl::UnixEpoch() + ticks * tick, absl::UTCTimeZone());
  };
}

absl::StatusOr<TickWriter> PeriodWriter(const arrow::Field& field) {
  const auto about = [&](std::string_view key) {
    return field.metadata() == nullptr ? "" : field.metadata()->Get(key).ValueOr("");
  };
  if (about("ARROW:extension:name") != "pandas.period") return TickWriter();
  constexpr size_t kLongestDescription = 200;
  nlohmann::json description = nlohmann::json::parse(
      about("ARROW:extension:metadata").substr(0, kLongestDescription), nullptr, false);
  const std::string frequency =
      description.is_object() && description["freq"].is_string() ? description["freq"] : "";
  // A frequency such as 15min or 2W-SUN numbers its periods in the plain unit.
  const std::string_view plain(std::ranges::find_if_not(frequency, absl::ascii_isdigit),
                               frequency.end());
  const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(plain, '-');
  if (TickWriter writer = EvenPeriodWriter(parts.first)) return writer;
  if (TickWriter writer = CalendarPeriodWriter(parts.first, parts.second)) return writer;
  return BadInput("its periods have the unknown frequency ", Quote(absl::CHexEscape(frequency)),
                  "; save them as dates");
}

std::string UuidText(std::string_view bytes) {
  std::string text = absl::BytesToHexString(bytes);
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

}  // namespace solvent
