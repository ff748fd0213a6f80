#include "trainer/samples/time/zones.h"

#include <unicode/strenum.h>
#include <unicode/timezone.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/time/civil_time.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

constexpr std::array kCommonZones = {"UTC",
                                     "Europe/Berlin",
                                     "Europe/London",
                                     "Europe/Athens",
                                     "America/New_York",
                                     "America/Chicago",
                                     "America/Los_Angeles",
                                     "America/Denver",
                                     "Australia/Sydney",
                                     "Pacific/Auckland"};

std::vector<std::string> AllZoneNames() {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::StringEnumeration> found(icu::TimeZone::createTimeZoneIDEnumeration(
      UCAL_ZONE_TYPE_CANONICAL_LOCATION, nullptr, nullptr, status));
  std::vector<std::string> names;
  while (const char* name = found->next(nullptr, status)) names.emplace_back(name);
  return names;
}

}  // namespace

absl::StatusOr<Zone> Zone::Named(std::string_view name) {
  if (name.empty()) return Zone();
  const bool is_offset = name.starts_with('+') || name.starts_with('-');
  const std::shared_ptr<const icu::TimeZone> rules(icu::TimeZone::createTimeZone(
      icu::UnicodeString::fromUTF8(absl::StrCat(is_offset ? "GMT" : "", name))));
  if (*rules == icu::TimeZone::getUnknown()) {
    return BadInput("`time_zone` is ", Quote(name),
                    "; it needs a name such as Europe/Berlin or UTC, or an offset such as +01:00");
  }
  Zone zone;
  zone.offset_at_ = [rules](double instant) {
    std::int32_t standard = 0;
    std::int32_t summer = 0;
    UErrorCode status = U_ZERO_ERROR;
    rules->getOffset(instant * 1000, /*local=*/0, standard, summer, status);
    return (standard + summer) / 1000;
  };
  return zone;
}

double Zone::ClockAt(double instant) const {
  return offset_at_ ? instant + offset_at_(instant) : instant;
}

Date Zone::Localize(Date date) const {
  if (!offset_at_) return date;
  if (!date.has_offset) {
    // The offset of the day before holds until the clocks change.
    const auto clock = static_cast<double>(date.clock());
    date.offset = offset_at_(clock - offset_at_(clock - Date::kSecondsInADay));
    return date;
  }
  const int offset = offset_at_(date.seconds());
  if (offset == date.offset) return date;
  const absl::CivilSecond clock = absl::CivilSecond() + (date.clock() - date.offset + offset);
  return {.day = static_cast<int>(absl::CivilDay(clock) - absl::CivilDay()),
          .second = static_cast<int>(clock - absl::CivilSecond(absl::CivilDay(clock))),
          .offset = offset,
          .has_offset = true};
}

bool Zone::Repeats(double clock) const {
  if (!offset_at_) return false;
  const int before = offset_at_(clock - Date::kSecondsInADay);
  const int after = offset_at_(clock + Date::kSecondsInADay);
  return before > after && ClockAt(clock - before) == clock && ClockAt(clock - after) == clock;
}

std::string ZoneOfOffsets(std::span<const std::optional<Date>> dates) {
  std::vector<Date> stated;
  for (const std::optional<Date>& date : dates) {
    if (date && date->has_offset) stated.push_back(*date);
  }
  if (stated.empty()) return "";
  const auto fits = [&](std::string_view name) {
    const Zone zone = *Zone::Named(name);
    return std::ranges::all_of(
        stated, [&](const Date& date) { return zone.Localize(date).offset == date.offset; });
  };
  if (const auto* const common = std::ranges::find_if(kCommonZones, fits);
      common != kCommonZones.end())
    return *common;
  if (const int offset = stated[0].offset;
      std::ranges::count(stated, offset, &Date::offset) == std::ssize(stated)) {
    return absl::StrFormat("%c%02d:%02d", offset < 0 ? '-' : '+', std::abs(offset) / 3600,
                           std::abs(offset) / 60 % 60);
  }
  const std::vector<std::string> names = AllZoneNames();
  const auto other = std::ranges::find_if(names, fits);
  return other == names.end() ? "" : *other;
}

bool MayRepeat(double clock) {
  return std::ranges::any_of(kCommonZones,
                             [&](const char* name) { return Zone::Named(name)->Repeats(clock); });
}

}  // namespace solvent
