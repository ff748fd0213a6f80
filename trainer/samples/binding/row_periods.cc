#include "trainer/samples/binding/row_periods.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/civil_time.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/samples/time/periods.h"
#include "trainer/samples/time/time_columns.h"

namespace solvent {
namespace {

// Clocks are changed before this hour.
constexpr int kEndOfNight = 4;

absl::CivilSecond CivilOf(std::int64_t clock) { return absl::CivilSecond() + clock; }

Date DateOf(std::int64_t clock) {
  const absl::CivilDay day(CivilOf(clock));
  return {.day = static_cast<int>(day - absl::CivilDay()),
          .second = static_cast<int>(CivilOf(clock) - absl::CivilSecond(day))};
}

// Times with no offset do not say where they were taken. These are the Sundays on which Europe,
// North America, Australia and New Zealand change their clocks.
bool IsUsualNightOfChange(absl::CivilSecond time, bool forward) {
  if (absl::GetWeekday(time) != absl::Weekday::sunday) return false;
  const bool is_first = time.day() <= 7;
  const bool is_last = (absl::CivilDay(time) + 7).month() != time.month();
  if (!forward)
    return time.month() == 10 ? is_last : is_first && (time.month() == 4 || time.month() == 11);
  if (time.month() == 3) return is_last || (!is_first && time.day() <= 14);
  return time.month() == 10 ? is_first : is_last && time.month() == 9;
}

bool MayBeChanged(const Period& period, std::int64_t clock, bool forward) {
  const absl::CivilSecond time = CivilOf(clock);
  if (time.hour() >= kEndOfNight) return false;
  if (!period.changes_offset) return !period.has_offset && IsUsualNightOfChange(time, forward);
  return period.length <= Date::kSecondsInADay || absl::GetWeekday(time) == absl::Weekday::sunday;
}

std::string IsoLabel(std::int64_t clock, bool with_time) {
  const absl::CivilSecond time = CivilOf(clock);
  std::string label = absl::StrFormat("%04d-%02d-%02d", time.year(), time.month(), time.day());
  if (with_time) absl::StrAppendFormat(&label, " %02d:%02d", time.hour(), time.minute());
  if (with_time && time.second() != 0) absl::StrAppendFormat(&label, ":%02d", time.second());
  return label;
}

std::string OffsetLabel(int offset) {
  const int minutes = std::abs(offset) / 60;
  return absl::StrFormat("%c%02d:%02d", offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

std::int64_t LengthOf(std::int64_t start, PeriodLength every) {
  if (every.unit == PeriodLength::Unit::kSeconds) return every.count;
  if (every.unit == PeriodLength::Unit::kDays)
    return std::int64_t{every.count} * Date::kSecondsInADay;
  return absl::CivilSecond(absl::CivilMonth(CivilOf(start)) + every.count) - CivilOf(start);
}

// Numbers the rows' different times, oldest first, and returns a row of each.
std::vector<int> GroupByTime(const Table& table, const std::vector<double>& times,
                             RowPeriods& found) {
  std::vector<double> distinct = times;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  std::vector<int> firsts(distinct.size(), -1);
  found.periods.resize(distinct.size());
  found.period_of.reserve(times.size());
  for (int row = 0; row < times.size(); ++row) {
    const auto index =
        static_cast<int>(std::ranges::lower_bound(distinct, times[row]) - distinct.begin());
    found.period_of.push_back(index);
    Period& period = found.periods[index];
    if (firsts[index] < 0) {
      firsts[index] = row;
      period.line = table.lines[row];
    }
    if (found.dates.empty()) continue;
    period.has_offset |= found.dates[row].has_offset;
    period.changes_offset |= found.dates[row].offset != found.dates[firsts[index]].offset;
  }
  return firsts;
}

absl::StatusOr<RowPeriods> PeriodsOfNumbers(const Table& table, const Layout& layout,
                                            v1::TableOptions& options) {
  if (!options.every().empty()) {
    return BadInput("`every` needs dates, and column ", Quote(table.header[*layout.time]),
                    " has none");
  }
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> times, ReadRowTimes(table, layout, options));
  RowPeriods found;
  const std::vector<int> firsts = GroupByTime(table, times, found);
  for (size_t i = 0; i < firsts.size(); ++i)
    found.periods[i].label = absl::StrFormat("%.15g", times[firsts[i]]);
  return found;
}

void GroupByInstant(const Table& table, RowPeriods& found) {
  std::vector<double> times;
  times.reserve(found.dates.size());
  for (const Date& date : found.dates) times.push_back(date.seconds());
  const bool with_time =
      std::ranges::any_of(found.dates, [](const Date& date) { return date.second != 0; });
  const std::vector<int> firsts = GroupByTime(table, times, found);
  for (size_t i = 0; i < firsts.size(); ++i) {
    const Date& date = found.dates[firsts[i]];
    found.periods[i].start = date.clock();
    found.periods[i].label = IsoLabel(date.clock(), with_time || date.has_offset) +
                             (date.has_offset ? OffsetLabel(date.offset) : "");
  }
}

// The commonest step between neighbouring times that are less than a period apart, and how often it
// occurs.
std::pair<int, int> UsualStep(const std::vector<Date>& dates, PeriodLength every) {
  std::vector<std::int64_t> clocks;
  clocks.reserve(dates.size());
  for (const Date& date : dates) clocks.push_back(date.clock());
  std::ranges::sort(clocks);
  const std::int64_t length = std::min<std::int64_t>(LengthOf(0, every), INT32_MAX);
  std::map<int, int> counts;
  for (size_t i = 1; i < clocks.size(); ++i) {
    const std::int64_t step = clocks[i] - clocks[i - 1];
    if (step > 0 && step < length) ++counts[static_cast<int>(step)];
  }
  if (counts.empty()) return {static_cast<int>(length), 0};
  return *std::ranges::max_element(counts, {}, &std::pair<const int, int>::second);
}

absl::Status SettleSlot(PeriodLength every, v1::TableOptions& options, RowPeriods& found) {
  // Fewer long steps than this may be the gaps that missing rows have left.
  constexpr int kFewestLongSteps = 3;
  const auto [step, count] = UsualStep(found.dates, every);
  if (options.slot_seconds() < 0) return BadInput("`slot_seconds` must be positive");
  if (options.slot_seconds() == 0) options.set_slot_seconds(step);
  found.slot_seconds = options.slot_seconds();
  if (step == found.slot_seconds || count < (step < found.slot_seconds ? 1 : kFewestLongSteps))
    return absl::OkStatus();
  return BadInput("the rows are ", DescribeSeconds(step), " apart, but the model is for rows that ",
                  "are ", DescribeSeconds(found.slot_seconds), " apart");
}

// A table that counts 01:00 to 24:00 names each hour by its end.
bool StampsEnds(const std::vector<Date>& dates) {
  return std::ranges::count(dates, Date::kSecondsInADay, &Date::second) > 0;
}

void MoveToStarts(RowPeriods& found, Diagnostics& notes) {
  for (Date& date : found.dates) {
    const Date earlier = DateOf(date.clock() - found.slot_seconds);
    date.day = earlier.day;
    date.second = earlier.second;
  }
  notes.Note("times-are-ends",
             absl::StrCat("the times run to 24:00, so each is taken as the end of its ",
                          DescribeSeconds(found.slot_seconds)));
}

void GroupByPeriod(const Table& table, PeriodLength every, RowPeriods& found) {
  std::vector<double> starts;
  starts.reserve(found.dates.size());
  for (const Date& date : found.dates)
    starts.push_back(static_cast<double>(StartOfPeriod(date, every)));
  const std::vector<int> firsts = GroupByTime(table, starts, found);
  for (size_t i = 0; i < firsts.size(); ++i) {
    Period& period = found.periods[i];
    period.start = static_cast<std::int64_t>(starts[firsts[i]]);
    period.length = LengthOf(period.start, every);
    period.label = IsoLabel(period.start, every.unit == PeriodLength::Unit::kSeconds);
  }
}

}  // namespace

bool RowPeriods::MayBeSkipped(int period, std::int64_t clock) const {
  return !dates.empty() && MayBeChanged(periods[period], clock, /*forward=*/true);
}

bool RowPeriods::MayBeRepeated(int period, std::int64_t clock) const {
  return !dates.empty() && MayBeChanged(periods[period], clock, /*forward=*/false);
}

absl::StatusOr<RowPeriods> FindPeriods(const Table& table, const Layout& layout,
                                       v1::TableOptions& options, Diagnostics& notes) {
  if (!HoldsDates(table.columns[*layout.time])) return PeriodsOfNumbers(table, layout, options);
  RowPeriods found;
  SOLVENT_ASSIGN_OR_RETURN(found.dates, ReadRowDates(table, layout, options));
  if (options.every().empty()) {
    GroupByInstant(table, found);
    return found;
  }
  SOLVENT_ASSIGN_OR_RETURN(const PeriodLength every, ParsePeriodLength(options.every()));
  SOLVENT_RETURN_IF_ERROR(SettleSlot(every, options, found));
  if (StampsEnds(found.dates)) MoveToStarts(found, notes);
  GroupByPeriod(table, every, found);
  return found;
}

std::string DescribeSeconds(int seconds) {
  for (const auto& [unit, name] :
       {std::pair(Date::kSecondsInADay, "day"), std::pair(RowPeriods::kSecondsInAnHour, "hour"),
        std::pair(60, "minute")}) {
    if (seconds % unit == 0)
      return absl::StrCat(seconds / unit, " ", name, seconds == unit ? "" : "s");
  }
  return absl::StrCat(seconds, seconds == 1 ? " second" : " seconds");
}

}  // namespace solvent
