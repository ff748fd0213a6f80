#include "trainer/samples/time/calendar.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"

namespace solvent {
namespace {

using Calendar = v1::Calendar;
// Rising numbers for each series.
using SeriesTimes = std::vector<std::vector<double>>;

constexpr double kDay = Date::kSecondsInADay;
constexpr int kDaysInAWeek = 7;
constexpr int kLongestCycle = kDaysInAWeek * 24 * 60;
// Counts up to this are exact as doubles, and their differences do not overflow.
constexpr double kLargestCount = 1e15;

SeriesTimes Mapped(std::span<const std::vector<double>> times,
                   const std::function<double(double)>& change) {
  SeriesTimes mapped(times.begin(), times.end());
  for (std::vector<double>& series : mapped) {
    std::ranges::transform(series, series.begin(), change);
    std::ranges::sort(series);
  }
  return mapped;
}

// Returns the steps between neighbours in a series, shortest first.
std::vector<double> StepsOf(const SeriesTimes& times) {
  std::vector<double> steps;
  for (const std::vector<double>& series : times) {
    for (size_t i = 1; i < series.size(); ++i) steps.push_back(series[i] - series[i - 1]);
  }
  std::ranges::sort(steps);
  return steps;
}

// Returns the same without those of no length, which a repeated row or hour gives.
std::vector<double> ForwardSteps(const SeriesTimes& times) {
  std::vector<double> steps = StepsOf(times);
  std::erase(steps, 0);
  return steps;
}

double MonthAt(double clock) {
  const absl::CivilSecond time = absl::CivilSecond() + static_cast<std::int64_t>(clock);
  return static_cast<double>(absl::CivilMonth(time) - absl::CivilMonth());
}

// Returns a time as a number of the calendar's unit.
double InUnit(const Calendar& calendar, const Zone& zone, double time) {
  if (calendar.unit() == Calendar::UNIT_NUMBERS || CountsPassingTime(calendar)) return time;
  const double clock = zone.ClockAt(time);
  if (calendar.unit() == Calendar::UNIT_SECONDS) return clock;
  return calendar.unit() == Calendar::UNIT_DAYS ? clock / kDay : MonthAt(clock);
}

// The longest part of a period in which no time falls.
struct QuietPart {
  double middle = 0;
  double share = 0;
};

QuietPart FindQuietPart(const SeriesTimes& times, double length) {
  std::vector<double> phases;
  for (const std::vector<double>& series : times) {
    for (const double time : series) phases.push_back(time - length * std::floor(time / length));
  }
  std::ranges::sort(phases);
  phases.push_back(phases.front() + length);
  QuietPart quiet;
  for (size_t i = 1; i < phases.size(); ++i) {
    if (const double share = (phases[i] - phases[i - 1]) / length; share > quiet.share)
      quiet = {std::midpoint(phases[i - 1], phases[i]) - length, share};
  }
  return quiet;
}

// Whether periods of this length keep apart all the times that differ.
bool Separates(const SeriesTimes& times, double length, double origin) {
  const auto period = [&](double time) { return std::floor((time - origin) / length); };
  return ForwardSteps(Mapped(times, period)).size() == ForwardSteps(times).size();
}

// Clocks that stamp a reading are a little early or late, so the usual step is only near a round
// one.
double RoundStep(double seconds) {
  for (const double round : {3600, 900, 300, 60}) {
    const double nearest = round * std::round(seconds / round);
    if (std::abs(nearest - seconds) <= 0.03 * round && nearest > 0) return nearest;
  }
  return seconds;
}

// Returns the usual step if the times keep to it, and otherwise one that divides all steps.
double FindLength(const SeriesTimes& times, Calendar::Unit unit) {
  const std::vector<double> steps = ForwardSteps(times);
  if (steps.empty()) return 1;
  const double median = steps[(steps.size() - 1) / 2];
  const double usual = unit == Calendar::UNIT_SECONDS ? RoundStep(median) : median;
  const auto fits = [&](const std::vector<double>& series) {
    if (series.empty()) return true;
    const QuietPart quiet = FindQuietPart({series}, usual);
    return quiet.share > 0.7 && Separates({series}, usual, quiet.middle);
  };
  if (std::ranges::all_of(times, fits)) return usual;
  std::int64_t divisor = 0;
  for (const double step : steps) {
    if (step != std::floor(step) || step > kLargestCount) return steps.front();
    divisor = std::gcd(divisor, static_cast<std::int64_t>(step));
  }
  return static_cast<double>(divisor);
}

// Days start at midnight, unless the times lie around it by the clock of another zone.
std::optional<double> FindStartOfDay(const SeriesTimes& clocks) {
  const std::vector<double> steps = ForwardSteps(clocks);
  if (!steps.empty() && steps[(steps.size() - 1) / 2] < kDay * 3 / 4) return std::nullopt;
  if (!Separates(clocks, kDay, 0) && Separates(clocks, kDay, -kDay / 2)) return -kDay / 2;
  // A few rows of one day are refused as such, and do not make a calendar of minutes.
  return 0;
}

bool AreMonthly(const SeriesTimes& clocks) {
  const std::vector<double> steps = ForwardSteps(clocks);
  const auto is_whole_weeks = [](double step) {
    return std::fmod(std::round(step / kDay), kDaysInAWeek) == 0;
  };
  constexpr double kShortestMonth = 27.5 * kDay;
  return !steps.empty() && steps[steps.size() / 2] > kShortestMonth &&
         !std::ranges::all_of(steps, is_whole_weeks) &&
         ForwardSteps(Mapped(clocks, MonthAt)).size() == steps.size();
}

void FitLength(const SeriesTimes& values, std::optional<PeriodLength> given, Calendar& calendar) {
  calendar.set_length(given ? given->count : FindLength(values, calendar.unit()));
  calendar.set_origin(FindQuietPart(values, calendar.length()).middle);
}

void FitDatedLength(const SeriesTimes& clocks, std::optional<PeriodLength> given,
                    Calendar& calendar) {
  const std::optional<double> day_start = FindStartOfDay(clocks);
  if (given ? given->unit == PeriodLength::Unit::kSeconds : !day_start) {
    calendar.set_unit(Calendar::UNIT_SECONDS);
    FitLength(clocks, given, calendar);
  } else if (given ? given->unit == PeriodLength::Unit::kMonths : AreMonthly(clocks)) {
    calendar.set_unit(Calendar::UNIT_MONTHS);
    FitLength(Mapped(clocks, MonthAt), given, calendar);
  } else {
    calendar.set_unit(Calendar::UNIT_DAYS);
    const double start = day_start.value_or(0) / kDay;
    FitLength(Mapped(clocks, [&](double clock) { return std::floor(clock / kDay - start); }), given,
              calendar);
    calendar.set_origin(std::ceil(calendar.origin()) + start);
  }
}

// How many periods make a day, or 0 if no whole number of them does.
int PeriodsInADay(const Calendar& calendar) {
  const double count = (calendar.unit() == Calendar::UNIT_DAYS ? 1 : kDay) / calendar.length();
  const bool is_short =
      calendar.unit() == Calendar::UNIT_DAYS || calendar.unit() == Calendar::UNIT_SECONDS;
  return is_short && count == std::floor(count) && count * kDaysInAWeek <= kLongestCycle
             ? static_cast<int>(count)
             : 0;
}

int PlaceInCycle(std::int64_t number, int cycle) {
  return static_cast<int>((number % cycle + cycle) % cycle);
}

// Weekdays and times of day are judged apart, so that a few missing rows close nothing.
void FitOpenPeriods(const SeriesTimes& clocks, Calendar& calendar) {
  const int in_a_day = PeriodsInADay(calendar);
  if (in_a_day == 0) return;
  const int cycle = in_a_day * kDaysInAWeek;
  const double scale = calendar.unit() == Calendar::UNIT_DAYS ? kDay : 1;
  const auto weekday_of = [&](int place) {
    const double middle = calendar.origin() + (place + 0.5) * calendar.length();
    return PlaceInCycle(std::llround(std::floor((middle * scale + 1) / kDay)), kDaysInAWeek);
  };
  std::vector<int> by_weekday(kDaysInAWeek);
  std::vector<int> by_time(in_a_day);
  double days = 0;
  for (const std::vector<double>& series : clocks) {
    for (const double clock : series) {
      const int place = PlaceInCycle(
          std::llround(std::floor((clock / scale - calendar.origin()) / calendar.length())), cycle);
      ++by_weekday[weekday_of(place)];
      ++by_time[place % in_a_day];
      days = std::max(days, (clock - series.front()) / kDay);
    }
  }
  // It takes two rounds to show a habit.
  const int usual_weekday = days >= 11 ? std::ranges::max(by_weekday) : 0;
  const int usual_time = days >= 2 ? std::ranges::max(by_time) : 0;
  for (int place = 0; place < cycle; ++place) {
    if (4 * by_weekday[weekday_of(place)] >= usual_weekday &&
        4 * by_time[place % in_a_day] >= usual_time)
      calendar.add_open(place);
  }
  if (calendar.open_size() == cycle) calendar.clear_open();
  if (!calendar.open().empty()) calendar.set_cycle(cycle);
}

std::string DescribeLength(double count, std::string_view unit) {
  return count == 1 ? absl::StrCat(unit, "s") : absl::StrCat("periods of ", count, " ", unit, "s");
}

std::string DescribeOpenDays(const Calendar& calendar) {
  constexpr std::array kNames = {"Mondays", "Tuesdays",  "Wednesdays", "Thursdays",
                                 "Fridays", "Saturdays", "Sundays"};
  std::vector<int> weekdays;
  for (const int place : calendar.open()) {
    const absl::CivilDay day = absl::CivilDay() + place + std::llround(calendar.origin() + 0.25);
    weekdays.push_back(static_cast<int>(absl::GetWeekday(day)));
  }
  std::ranges::sort(weekdays);
  if (weekdays == std::vector{0, 1, 2, 3, 4}) return "working days";
  return absl::StrJoin(weekdays, ", ", [&](std::string* text, int day) { *text += kNames[day]; });
}

}  // namespace

v1::Calendar FitCalendar(std::span<const std::vector<double>> times, bool are_dates,
                         const Zone& zone, std::optional<PeriodLength> length) {
  Calendar calendar;
  if (are_dates) {
    const SeriesTimes clocks = Mapped(times, [&](double time) { return zone.ClockAt(time); });
    FitDatedLength(clocks, length, calendar);
    FitOpenPeriods(clocks, calendar);
    if (CountsPassingTime(calendar))
      calendar.set_origin(FindQuietPart({times.begin(), times.end()}, calendar.length()).middle);
  } else {
    calendar.set_unit(Calendar::UNIT_NUMBERS);
    FitLength({times.begin(), times.end()}, std::nullopt, calendar);
  }
  const std::vector<double> steps = ForwardSteps(Mapped(times, [&](double time) {
    return static_cast<double>(PeriodAt(calendar, zone, time).place);
  }));
  if (steps.empty()) return calendar;
  // Events, such as orders or tenders, leave most periods of any length empty.
  // Only the times of day that they happen to fall on would seem to be open.
  const bool has_opening_hours =
      calendar.unit() == Calendar::UNIT_SECONDS && !calendar.open().empty();
  if (!length && steps[steps.size() / 2] > (has_opening_hours ? 1 : 4)) return {};
  calendar.set_longest_gap(std::llround(steps.back()) - 1);
  return calendar;
}

bool IsValidCalendar(const v1::Calendar& calendar) {
  if (calendar.unit() == Calendar::UNIT_UNSPECIFIED) return true;
  const auto& open = calendar.open();
  return Calendar::Unit_IsValid(calendar.unit()) && calendar.length() > 0 &&
         std::isfinite(calendar.length()) && std::isfinite(calendar.origin()) &&
         calendar.longest_gap() >= 0 && calendar.cycle() <= kLongestCycle &&
         std::ranges::adjacent_find(open, std::greater_equal()) == open.end() &&
         (open.empty() || (open[0] >= 0 && *open.rbegin() < calendar.cycle()));
}

Period PeriodAt(const v1::Calendar& calendar, const Zone& zone, double time) {
  const double periods = (InUnit(calendar, zone, time) - calendar.origin()) / calendar.length();
  const std::int64_t number =
      std::llround(std::clamp(std::floor(periods), -kLargestCount, kLargestCount));
  if (calendar.open().empty()) return {number, number};
  const int within = PlaceInCycle(number, calendar.cycle());
  const auto next = std::ranges::lower_bound(calendar.open(), within);
  return {number,
          (number - within) / calendar.cycle() * calendar.open_size() +
              (next - calendar.open().begin()),
          next != calendar.open().end() && *next == within};
}

bool CountsPassingTime(const v1::Calendar& calendar) {
  return calendar.unit() == Calendar::UNIT_SECONDS && calendar.open().empty() &&
         std::fmod(3600, calendar.length()) == 0;
}

int SeasonOf(const v1::Calendar& calendar) {
  if (calendar.unit() == Calendar::UNIT_MONTHS)
    return std::fmod(12, calendar.length()) == 0 ? static_cast<int>(12 / calendar.length()) : 1;
  const int in_a_day = PeriodsInADay(calendar);
  if (in_a_day == 0) return 1;
  if (in_a_day == 1) return calendar.open().empty() ? kDaysInAWeek : calendar.open_size();
  std::vector<bool> is_open(in_a_day, calendar.open().empty());
  for (const int place : calendar.open()) is_open[place % in_a_day] = true;
  return static_cast<int>(std::ranges::count(is_open, true));
}

std::int64_t LongestBreak(const v1::Calendar& calendar) {
  constexpr int kDaysOfHolidays = 10;
  constexpr int kLongPeriods = 2;
  const int in_a_day = PeriodsInADay(calendar) > 1 ? SeasonOf(calendar) : PeriodsInADay(calendar);
  return std::max<std::int64_t>(
      {calendar.longest_gap(), std::int64_t{kDaysOfHolidays} * in_a_day, kLongPeriods});
}

std::string DescribePeriods(const v1::Calendar& calendar) {
  const double length = calendar.length();
  if (calendar.unit() == Calendar::UNIT_UNSPECIFIED) return "samples";
  if (calendar.unit() == Calendar::UNIT_NUMBERS) return absl::StrCat("steps of ", length);
  if (calendar.unit() == Calendar::UNIT_MONTHS) return DescribeLength(length, "month");
  const bool has_closed = !calendar.open().empty();
  const std::string to_a_week = absl::StrCat(" (", calendar.open_size(), " to a week)");
  if (calendar.unit() == Calendar::UNIT_DAYS) {
    if (has_closed) return DescribeOpenDays(calendar) + to_a_week;
    return std::fmod(length, kDaysInAWeek) == 0 ? DescribeLength(length / kDaysInAWeek, "week")
                                                : DescribeLength(length, "day");
  }
  std::string name = DescribeLength(length, "second");
  if (std::fmod(length, 60) == 0) name = DescribeLength(length / 60, "minute");
  if (std::fmod(length, 3600) == 0) name = DescribeLength(length / 3600, "hour");
  if (!has_closed) return name;
  return absl::StrCat(name, " of the table's own times (", SeasonOf(calendar), " to a day, and ",
                      calendar.open_size(), " to a week)");
}

}  // namespace solvent
