#include "trainer/tasks/dated_names.h"

#include <array>
#include <optional>

#include "absl/base/no_destructor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "re2/re2.h"

namespace solvent {
namespace {

// The groups are the text before a date, its day, its time of day, its offset, and the character
// after it. linopy's export has no space between the day and the time.
const RE2& DateInName() {
  static const absl::NoDestructor<RE2> pattern(absl::StrReplaceAll(
      R"((|.*?\D))"
      R"((YEAR[-_/.]\d\d?[-_/.]\d\d?|\d\d?[-/.]\d\d?[-/.]YEAR|\d\d?[-_ ]MONTH[-_ ]YEAR)"
      R"(|MONTH[_ ]\d\d?,?[_ ]YEAR|YEAR\d{4}|YEAR-\d\d))"
      R"((?:([t_ ]?\d\d?:\d\d?(?::\d\d)?(?: ?[ap]m)?|[t_]\d\d_\d\d(?:_\d\d)?|t(?:\d\d){1,3}))"
      R"((?:\.0+|_0{3,9})?(z| ?utc|[-+]\d\d:?\d\d)?)?)"
      R"((\D|$))",
      {{"YEAR", R"((?:19|2[01])\d\d)"},
       {"MONTH", "(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*"}}));
  return *pattern;
}

// PuLP names a variable after the tuple of its indices, which Python writes as it would in code.
std::string WithoutPythonTypes(std::string name) {
  static constexpr LazyRE2 kWrapping = {R"((?:timestamp|np\.datetime64)\(|,.tz='[^']*')"};
  static constexpr LazyRE2 kDay = {R"(datetime\.date\((\d+),.(\d+),.(\d+)\))"};
  static constexpr LazyRE2 kTime = {R"(datetime\.datetime\((\d+),.(\d+),.(\d+),.(\d+),.(\d+)\))"};
  RE2::GlobalReplace(&name, *kWrapping, "(");
  RE2::GlobalReplace(&name, *kDay, R"(\1-\2-\3)");
  RE2::GlobalReplace(&name, *kTime, R"(\1-\2-\3 \4:\5)");
  return name;
}

// As in a table's cells, a date with points has its day first.
std::optional<absl::Time> DayOf(std::string_view text, bool month_first) {
  const std::string day =
      absl::StrReplaceAll(text, {{"_", "-"}, {"/", "-"}, {".", "-"}, {" ", "-"}, {",", ""}});
  const char* const either =
      month_first && !absl::StrContains(text, '.') ? "%m-%d-%E4Y" : "%d-%m-%E4Y";
  for (const char* format :
       {"%E4Y-%m-%d", either, "%d-%b-%E4Y", "%b-%d-%E4Y", "%E4Y-%m", "%E4Y%m%d"}) {
    if (absl::Time time; absl::ParseTime(format, day, &time, nullptr)) return time;
  }
  return std::nullopt;
}

// Reads hours, minutes and seconds, as far as they are given.
std::optional<absl::Duration> ClockOf(std::string_view text) {
  static constexpr LazyRE2 kNumber = {R"((\d\d?))"};
  std::array<int, 3> parts = {};
  std::string_view rest = text;
  for (int& part : parts) RE2::FindAndConsume(&rest, *kNumber, &part);
  auto [hours, minutes, seconds] = parts;
  if (hours > 23 || minutes > 59 || seconds > 59) return std::nullopt;
  if (text.ends_with('m')) hours = (hours % 12) + (text.ends_with("pm") ? 12 : 0);
  return absl::Hours(hours) + absl::Minutes(minutes) + absl::Seconds(seconds);
}

// Zeros at the end are left out, so that a day is its own midnight. In x_2026_03_01_10_20 the last
// numbers may be a time or two more indices, and either way they come out as they were.
std::string SpellTime(absl::Time time) {
  const absl::CivilSecond civil = absl::ToCivilSecond(time, absl::UTCTimeZone());
  const char* format = "_%E4Y_%m_%d_";
  if (civil != absl::CivilDay(civil)) format = "_%E4Y_%m_%d_%H_%M_";
  if (civil.second() != 0) format = "_%E4Y_%m_%d_%H_%M_%S_";
  return absl::FormatTime(format, time, absl::UTCTimeZone());
}

std::optional<DatedName> ReadInOrder(std::string_view rest, bool month_first) {
  DatedName read;
  bool has_date = false;
  bool has_offset = false;
  const auto append = [&read](std::string_view text) {
    for (std::string* form : {&read.local, &read.utc, &read.with_offset}) form->append(text);
  };
  std::string_view before;
  std::string_view day_text;
  std::string_view clock_text;
  std::string_view offset_text;
  std::string_view after;
  while (RE2::Consume(&rest, DateInName(), &before, &day_text, &clock_text, &offset_text, &after)) {
    append(before);
    const std::optional<absl::Time> day = DayOf(day_text, month_first);
    const std::optional<absl::Duration> clock = ClockOf(clock_text);
    if (day && clock) {
      const absl::Time time = *day + *clock;
      const absl::Duration offset = ClockOf(offset_text).value_or(absl::ZeroDuration());
      absl::StrAppend(&read.local, SpellTime(time));
      absl::StrAppend(&read.utc,
                      SpellTime(time + (offset_text.starts_with('-') ? offset : -offset)));
      absl::StrAppend(&read.with_offset, SpellTime(time), offset_text);
      has_date = true;
      has_offset |= !offset_text.empty();
    } else {
      append(absl::StrCat(day_text, clock_text, offset_text));
    }
    append(after);
  }
  if (!has_date) return std::nullopt;
  append(rest);
  return has_offset ? read : DatedName{.local = read.local};
}

}  // namespace

std::vector<DatedName> ReadDatedName(std::string_view name) {
  static constexpr LazyRE2 kYear = {R"((?:19|2[01])\d\d)"};
  static constexpr LazyRE2 kYearLast = {R"((?:^|\D)\d\d?[-/]\d\d?[-/]\d{4})"};
  std::vector<DatedName> readings;
  if (!RE2::PartialMatch(name, *kYear)) return readings;
  const std::string plain = WithoutPythonTypes(absl::AsciiStrToLower(name));
  for (const bool month_first : {false, true}) {
    if (month_first && !RE2::PartialMatch(plain, *kYearLast)) break;
    if (auto reading = ReadInOrder(plain, month_first)) readings.push_back(*std::move(reading));
  }
  if (readings.size() == 2 && readings[0].local == readings[1].local) readings.pop_back();
  return readings;
}

std::string WithPlainDates(std::string_view name) {
  const std::vector<DatedName> readings = ReadDatedName(name);
  return readings.size() == 1 ? readings[0].local : std::string(name);
}

}  // namespace solvent
