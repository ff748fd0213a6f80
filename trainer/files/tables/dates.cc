#include "trainer/files/tables/dates.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "arrow/util/value_parsing.h"
#include "common/status_macros.h"
#include "re2/re2.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

constexpr v1::DateOrder kAnyOrder = v1::DATE_ORDER_UNSPECIFIED;
constexpr v1::DateOrder kDayFirst = v1::DATE_ORDER_DAY_FIRST;
constexpr v1::DateOrder kMonthFirst = v1::DATE_ORDER_MONTH_FIRST;

struct DayFormat {
  const char* text;
  v1::DateOrder order = kAnyOrder;
};

constexpr auto kDayFormats = std::to_array<DayFormat>({
    {"%E4Y-%m-%d"},
    {"%E4Y/%m/%d"},
    {"%E4Y.%m.%d"},
    {"%E4Y-%m"},
    {"%d.%m.%E4Y"},
    {"%d.%m.%y"},
    {"%d %b %E4Y"},
    {"%d-%b-%E4Y"},
    {"%d-%b-%y"},
    {"%b %d, %E4Y"},
    {"%b %d %E4Y"},
    {"%b %E4Y"},
    {"%b-%E4Y"},
    {"%E4Y %b"},
    {"%E4Y-%b"},
    {"%E4YM%m"},
    {"%m/%E4Y"},
    {"%d/%m/%E4Y", kDayFirst},
    {"%d-%m-%E4Y", kDayFirst},
    {"%d/%m/%y", kDayFirst},
    {"%m/%d/%E4Y", kMonthFirst},
    {"%m-%d-%E4Y", kMonthFirst},
    {"%m/%d/%y", kMonthFirst},
});
constexpr std::array kClockFormats = {"",       " %H:%M:%E*S",  "T%H:%M:%E*S", " %H:%M",
                                      "T%H:%M", " %I:%M:%S %p", " %I:%M %p"};

// Removes "Z" or "+01:00" from after a time of day, and returns its seconds.
std::optional<int> TakeOffset(std::string_view& text) {
  const std::string_view clock = text.substr(std::min(text.find(':'), text.size()));
  const size_t start =
      std::ranges::find_if(clock, [](char c) { return c == 'Z' || c == '+' || c == '-'; }) -
      text.begin();
  absl::Time midnight;
  if (start == text.size() || !absl::ParseTime("%Ez", text.substr(start), &midnight, nullptr)) {
    return std::nullopt;
  }
  text = absl::StripTrailingAsciiWhitespace(text.substr(0, start));
  return static_cast<int>(-absl::ToUnixSeconds(midnight));
}

// An interval, as markets label their periods, stands for its start.
std::string_view StartOfInterval(std::string_view text) {
  constexpr size_t kShortestDate = 6;
  if (text.size() <= sizeof("2026-03-01 00:00:00")) return text;
  for (const std::string_view dash : {" - ", " \u2013 ", " to "}) {
    if (const size_t at = text.find(dash, kShortestDate); at != std::string_view::npos)
      return text.substr(0, at);
  }
  const bool is_iso = text[4] == '-' && std::ranges::count(text, '/') == 1;
  return is_iso ? text.substr(0, text.find('/')) : text;
}

// Removes a zone's name, such as "UTC" or "(CET)", from the end, and returns its seconds. A name
// that is not listed states no offset, which still orders the times of one zone.
std::optional<int> TakeZoneName(std::string_view& text) {
  constexpr auto kHours = std::to_array<std::pair<std::string_view, int>>({{"UTC", 0},
                                                                           {"GMT", 0},
                                                                           {"WET", 0},
                                                                           {"CET", 1},
                                                                           {"CEST", 2},
                                                                           {"EET", 2},
                                                                           {"EEST", 3},
                                                                           {"BST", 1},
                                                                           {"WEST", 1},
                                                                           {"EST", -5},
                                                                           {"EDT", -4},
                                                                           {"CST", -6},
                                                                           {"CDT", -5},
                                                                           {"MST", -7},
                                                                           {"MDT", -6},
                                                                           {"PST", -8},
                                                                           {"PDT", -7}});
  if (!text.ends_with('T') && !text.ends_with('C') && !text.ends_with(')')) return std::nullopt;
  const size_t space = text.rfind(' ');
  if (space == std::string_view::npos) return std::nullopt;
  const std::string_view name =
      absl::StripSuffix(absl::StripPrefix(text.substr(space + 1), "("), ")");
  if (name.size() < 3 ||
      !std::ranges::all_of(name, [](char c) { return absl::ascii_isupper(c) || c == '/'; }))
    return std::nullopt;
  text = text.substr(0, space);
  const auto* const zone =
      std::ranges::find(kHours, name, [](const auto& one) { return one.first; });
  return zone == kHours.end() ? std::nullopt : std::optional(zone->second * 3600);
}

// Sets the date from seconds since 1970, and returns whether its year is plausible. A cell with any
// other year is more likely a code than a date.
bool SetClock(std::int64_t seconds, Date& date) {
  constexpr std::int64_t kFirst = absl::CivilSecond(1900) - absl::CivilSecond();
  constexpr std::int64_t kEnd = absl::CivilSecond(2200) - absl::CivilSecond();
  if (seconds < kFirst || seconds >= kEnd) return false;
  date.second = static_cast<int>((seconds - kFirst) % Date::kSecondsInADay);
  date.day = static_cast<int>((seconds - date.second) / Date::kSecondsInADay);
  return true;
}

// Removes a weekday's name from either end, and returns its number, from 0 for Monday.
std::optional<int> TakeWeekday(std::string_view& text) {
  constexpr std::string_view kNames = "mon tue wed thu fri sat sun";
  static constexpr LazyRE2 kFirst = {R"((?i)(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +(.+))"};
  static constexpr LazyRE2 kLast = {R"((?i)(.+?),? +\(?(mon|tue|wed|thu|fri|sat|sun)[a-z]*\)?)"};
  std::string name;
  if ((absl::ascii_isdigit(text.front()) || !RE2::FullMatch(text, *kFirst, &name, &text)) &&
      (absl::ascii_isdigit(text.back()) || !RE2::FullMatch(text, *kLast, &text, &name))) {
    return std::nullopt;
  }
  return static_cast<int>(kNames.find(absl::AsciiStrToLower(name)) / 4);
}

// Returns the first day of an ISO week or a quarter, or the day that 2026-W09-7 names.
std::optional<absl::CivilDay> ParseWeekOrQuarter(std::string_view text) {
  static constexpr LazyRE2 kWeek = {R"((?i)(\d{4})[- ]?W(\d\d?)(?:-([1-7]))?)"};
  static constexpr LazyRE2 kWeekFirst = {R"((?i)(?:W|week )(\d\d?)[-/, ]+(\d{4}))"};
  static constexpr LazyRE2 kQuarter = {R"((?i)(\d{4})[- ]?Q([1-4]))"};
  static constexpr LazyRE2 kQuarterFirst = {R"((?i)Q([1-4])[-/ ](\d{4}))"};
  int year = 0;
  int number = 0;
  if (RE2::FullMatch(text, *kQuarter, &year, &number) ||
      RE2::FullMatch(text, *kQuarterFirst, &number, &year))
    return absl::CivilDay(year, 3 * number - 2, 1);
  std::string weekday;
  if (!RE2::FullMatch(text, *kWeek, &year, &number, &weekday) &&
      !RE2::FullMatch(text, *kWeekFirst, &number, &year))
    return std::nullopt;
  // A week belongs to the year of its Thursday.
  const absl::CivilDay thursday =
      absl::NextWeekday(absl::CivilDay(year) - 1, absl::Weekday::thursday) + 7 * (number - 1);
  if (thursday.year() != year) return std::nullopt;
  return thursday - 3 + (weekday.empty() ? 0 : weekday[0] - '1');
}

// Reads 20260301 and the like, a spreadsheet's count of days, or the time since 1970 in seconds,
// milliseconds, microseconds or nanoseconds. The count of digits tells them apart.
std::optional<Date> ParseNumberAsDate(std::string_view text) {
  const std::optional<double> number = ParseNumber(text);
  if (!number || !(*number >= 1e4 && *number < 1e19)) return std::nullopt;
  const std::string digits = absl::StrCat(static_cast<std::uint64_t>(*number));
  Date date;
  double seconds = 0;
  if (digits.size() == 5) {
    const absl::CivilDay day_zero(1899, 12, 30);
    seconds = std::round((*number - static_cast<double>(absl::CivilDay() - day_zero)) *
                         Date::kSecondsInADay);
  } else if (digits.size() % 3 == 1 && digits.size() >= 10) {
    seconds = *number / std::pow(10, digits.size() - 10);
    date.has_offset = true;
  } else {
    // Whatever the digits leave out is the first day, and midnight.
    constexpr std::string_view kStart = "00000001000000";
    absl::Time time;
    if (digits.size() % 2 != 0 || digits.size() > kStart.size() ||
        !absl::ParseTime("%E4Y%m%d%H%M%S", absl::StrCat(digits, kStart.substr(digits.size())),
                         &time, nullptr)) {
      return std::nullopt;
    }
    seconds = static_cast<double>(absl::ToUnixSeconds(time));
  }
  return SetClock(static_cast<std::int64_t>(seconds), date) ? std::optional(date) : std::nullopt;
}

// Remembers the last format that fitted, since a column keeps to one.
class DateParser {
 public:
  DateParser(const Column& column, v1::DateOrder order)
      : takes_numbers_(column.numbers_are_dates), order_(order) {}

  std::optional<Date> Parse(std::string_view text) {
    if (takes_numbers_ && ParseNumber(text)) return ParseNumberAsDate(text);
    text = StartOfInterval(text);
    if (text.size() > 60 || std::ranges::none_of(text, absl::ascii_isdigit)) return std::nullopt;
    const std::optional<int> weekday = TakeWeekday(text);
    const std::optional<int> named = TakeZoneName(text);
    const std::optional<int> stated = TakeOffset(text);
    Date date{.offset = stated.value_or(named.value_or(0)), .has_offset = stated || named};
    if (!ParseClock(text, date)) return std::nullopt;
    // The weekday may settle whether the day or the month comes first.
    if (weekday && *weekday != static_cast<int>(absl::GetWeekday(absl::CivilDay() + date.day)))
      return std::nullopt;
    return date;
  }

 private:
  bool ParseClock(std::string_view text, Date& date) {
    // Arrow reads the usual form several times faster.
    if (std::int64_t seconds = 0; arrow::internal::ParseTimestampISO8601(
            text.data(), text.size(), arrow::TimeUnit::SECOND, &seconds))
      return SetClock(seconds, date);
    if (Fits(last_format_, text, date)) return true;
    if (absl::StrContains(text, " 24:00") || absl::StrContains(text, "T24:00")) {
      const std::string start = absl::StrReplaceAll(text, {{" 24:", " 00:"}, {"T24:", "T00:"}});
      return ParseClock(start, date) && std::exchange(date.second, Date::kSecondsInADay) == 0;
    }
    if (const std::optional<absl::CivilDay> day = ParseWeekOrQuarter(text))
      return SetClock(absl::CivilSecond(*day) - absl::CivilSecond(), date);
    for (const DayFormat& day : kDayFormats) {
      if (day.order != kAnyOrder && day.order != order_) continue;
      for (const std::string_view clock : kClockFormats) {
        if (clock.empty() == absl::StrContains(text, ':')) continue;
        last_format_ = absl::StrCat(day.text, clock);
        if (Fits(last_format_, text, date)) return true;
      }
    }
    return false;
  }

  static bool Fits(const std::string& format, std::string_view text, Date& date) {
    absl::Time time;
    return absl::ParseTime(format, text, &time, nullptr) &&
           SetClock(absl::ToUnixSeconds(time), date);
  }

  const bool takes_numbers_;
  const v1::DateOrder order_;
  std::string last_format_ = kDayFormats[0].text;
};

// Stops at the first label that is not a date.
std::vector<std::optional<Date>> ParseAll(const Column& column, v1::DateOrder order) {
  DateParser parser(column, order);
  std::vector<std::optional<Date>> dates;
  dates.reserve(column.labels.size());
  for (const std::string& label : column.labels) {
    const std::optional<Date> date = parser.Parse(label);
    if (!date && !SaysMissing(label)) break;
    dates.push_back(date);
  }
  return dates;
}

}  // namespace

std::optional<int> ParseTimeOfDay(std::string_view text) {
  if (text.size() > sizeof("08:00:00 AM") || !absl::StrContains(text, ':')) return std::nullopt;
  // Markets name each hour by its end, so a day's last is 24:00.
  if (text == "24:00" || text == "24:00:00") return Date::kSecondsInADay;
  for (const char* format : {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"}) {
    if (absl::Time time; absl::ParseTime(format, text, &time, nullptr))
      return static_cast<int>(absl::ToUnixSeconds(time));
  }
  return std::nullopt;
}

std::vector<std::string> SpellingsOfTime(std::string_view text) {
  const std::optional<int> second = ParseTimeOfDay(text);
  if (!second) return {};
  if (*second == Date::kSecondsInADay) return {"24:00", "24:00:00"};
  std::vector<std::string> spellings;
  for (const std::string_view other : {"%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"}) {
    if (*second % 60 != 0 && !absl::StrContains(other, 'S')) continue;
    const std::string spelling =
        absl::FormatTime(other, absl::FromUnixSeconds(*second), absl::UTCTimeZone());
    spellings.push_back(spelling);
    if (spelling.starts_with('0')) spellings.push_back(spelling.substr(1));
  }
  return spellings;
}

bool HoldsDates(const Column& column) {
  return std::ranges::any_of(column.labels | std::views::take(5), [&](const std::string& label) {
    return DateParser(column, kDayFirst).Parse(label) ||
           DateParser(column, kMonthFirst).Parse(label);
  });
}

bool HoldsOnlyDates(const Column& column) {
  return HoldsDates(column) && (ParseAll(column, kDayFirst).size() == column.labels.size() ||
                                ParseAll(column, kMonthFirst).size() == column.labels.size());
}

absl::StatusOr<std::vector<std::optional<Date>>> ReadDates(const Table& table, int column,
                                                           v1::DateOrder& order) {
  const Column& cells = table.columns[column];
  const auto describe = [&](size_t code) {
    return absl::StrCat(table.Where(cells.RowOf(static_cast<int>(code)), column), ": ",
                        Quote(cells.labels[code]));
  };
  std::vector<std::optional<Date>> dates = ParseAll(cells, order);
  if (dates.size() < cells.labels.size() && order == kAnyOrder) {
    auto day_first = ParseAll(cells, kDayFirst);
    auto month_first = ParseAll(cells, kMonthFirst);
    if (day_first.size() == cells.labels.size() && month_first.size() == cells.labels.size()) {
      return BadInput(describe(dates.size()), " may have the day or the month first; write dates ",
                      "as 2026-03-01, or give `date_order`");
    }
    order = day_first.size() > month_first.size() ? kDayFirst : kMonthFirst;
    dates = std::move(order == kDayFirst ? day_first : month_first);
  }
  if (dates.size() == cells.labels.size()) return dates;
  return BadInput(describe(dates.size()), " is not a date like the others; write dates as ",
                  "2026-03-01 or 2026-03-01 14:30");
}

}  // namespace solvent
