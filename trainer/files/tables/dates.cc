#include "trainer/files/tables/dates.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "arrow/util/value_parsing.h"
#include "common/status_macros.h"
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
int TakeOffset(std::string_view& text) {
  const std::string_view clock = text.substr(std::min(text.find(':'), text.size()));
  const size_t start =
      std::ranges::find_if(clock, [](char c) { return c == 'Z' || c == '+' || c == '-'; }) -
      text.begin();
  absl::Time midnight;
  if (start == text.size() || !absl::ParseTime("%Ez", text.substr(start), &midnight, nullptr)) {
    return 0;
  }
  text = text.substr(0, start);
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
// that is not listed counts as UTC, which still orders the times of one zone.
int TakeZoneName(std::string_view& text) {
  constexpr auto kHours = std::to_array<std::pair<std::string_view, int>>({{"CET", 1},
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
  if (!text.ends_with('T') && !text.ends_with('C') && !text.ends_with(')')) return 0;
  const size_t space = text.rfind(' ');
  if (space == std::string_view::npos) return 0;
  const std::string_view name =
      absl::StripSuffix(absl::StripPrefix(text.substr(space + 1), "("), ")");
  if (name.size() < 3 ||
      !std::ranges::all_of(name, [](char c) { return absl::ascii_isupper(c) || c == '/'; }))
    return 0;
  text = text.substr(0, space);
  const auto* const zone =
      std::ranges::find(kHours, name, [](const auto& one) { return one.first; });
  return zone == kHours.end() ? 0 : zone->second * 3600;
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

// Remembers the last format that fitted, since a column keeps to one.
class DateParser {
 public:
  explicit DateParser(v1::DateOrder order) : order_(order) {}

  std::optional<Date> Parse(std::string_view text) {
    text = StartOfInterval(text);
    if (text.size() > 50 || std::ranges::none_of(text, absl::ascii_isdigit)) return std::nullopt;
    Date date{.offset = TakeZoneName(text)};
    date.offset += TakeOffset(text);
    // Arrow reads the usual form several times faster.
    if (std::int64_t seconds = 0; arrow::internal::ParseTimestampISO8601(
            text.data(), text.size(), arrow::TimeUnit::SECOND, &seconds))
      return SetClock(seconds, date) ? std::optional(date) : std::nullopt;
    if (Fits(last_format_, text, date)) return date;
    for (const DayFormat& day : kDayFormats) {
      if (day.order != kAnyOrder && day.order != order_) continue;
      for (const std::string_view clock : kClockFormats) {
        if (clock.empty() == absl::StrContains(text, ':')) continue;
        last_format_ = absl::StrCat(day.text, clock);
        if (Fits(last_format_, text, date)) return date;
      }
    }
    return std::nullopt;
  }

 private:
  static bool Fits(const std::string& format, std::string_view text, Date& date) {
    absl::Time time;
    return absl::ParseTime(format, text, &time, nullptr) &&
           SetClock(absl::ToUnixSeconds(time), date);
  }

  const v1::DateOrder order_;
  std::string last_format_ = kDayFormats[0].text;
};

// Stops at the first label that is not a date.
std::vector<std::optional<Date>> ParseAll(const Column& column, v1::DateOrder order) {
  DateParser parser(order);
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

std::vector<std::string> SpellingsOfTime(std::string_view text) {
  if (text.size() > sizeof("08:00:00 AM") || !absl::StrContains(text, ':')) return {};
  // Markets name each hour by its end, so a day's last is 24:00.
  if (text == "24:00" || text == "24:00:00") return {"24:00", "24:00:00"};
  for (const char* format : {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"}) {
    absl::Time time;
    if (!absl::ParseTime(format, text, &time, nullptr)) continue;
    std::vector<std::string> spellings;
    const bool has_seconds = absl::ToUnixSeconds(time) % 60 != 0;
    for (const std::string_view other : {"%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"}) {
      if (has_seconds && !absl::StrContains(other, 'S')) continue;
      const std::string spelling = absl::FormatTime(other, time, absl::UTCTimeZone());
      spellings.push_back(spelling);
      if (spelling.starts_with('0')) spellings.push_back(spelling.substr(1));
    }
    return spellings;
  }
  return {};
}

bool HoldsDates(const Column& column) {
  return std::ranges::any_of(column.labels | std::views::take(5), [](const std::string& label) {
    return DateParser(kDayFirst).Parse(label) || DateParser(kMonthFirst).Parse(label);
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
