#include "trainer/samples/time/time_columns.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "common/status_macros.h"
#include "trainer/samples/time/time_names.h"
#include "trainer/samples/time/zones.h"

namespace solvent {
namespace {

bool IsKeyColumn(const Layout& layout, int column) {
  return std::ranges::count(layout.keys, column) > 0;
}

std::vector<int> ColumnsOfDates(const Table& table, const Layout& layout) {
  std::vector<int> columns;
  for (const int column : layout.features) {
    if (layout.cells[column] != Cells::kLabels && HoldsDates(table.columns[column]))
      columns.push_back(column);
  }
  for (const int column : layout.ids) {
    if (HoldsOnlyDates(table.columns[column])) columns.push_back(column);
  }
  std::erase_if(columns, [&](int column) { return IsKeyColumn(layout, column); });
  return columns;
}

struct DatedColumn {
  int column = 0;
  // The times of the rows that have one, and the first row that has none.
  std::vector<double> times;
  std::optional<int> gap;
  bool is_in_order = false;
};

// Whether a column repeats another's times, or gathers them as a month does its dates.
bool FollowsFrom(const DatedColumn& coarse, const DatedColumn& fine) {
  if (coarse.times == fine.times) return true;
  if (coarse.gap || fine.gap) return false;
  std::vector<std::pair<double, double>> pairs;
  pairs.reserve(fine.times.size());
  for (size_t row = 0; row < fine.times.size(); ++row)
    pairs.emplace_back(fine.times[row], coarse.times[row]);
  std::ranges::sort(pairs);
  const auto disagree = [](const auto& a, const auto& b) {
    return a.first == b.first ? a.second != b.second : a.second > b.second;
  };
  const auto gathers = [](const auto& a, const auto& b) {
    return a.first != b.first && a.second == b.second;
  };
  return std::ranges::adjacent_find(pairs, disagree) == pairs.end() &&
         std::ranges::adjacent_find(pairs, gathers) != pairs.end();
}

// Reads the columns that could be the rows' time, and leaves out those that follow from another.
absl::StatusOr<std::vector<DatedColumn>> ReadCandidates(const Table& table,
                                                        std::span<const int> columns,
                                                        v1::DateOrder order) {
  std::vector<DatedColumn> dated;
  for (const int column : columns) {
    v1::DateOrder its_order = order;
    SOLVENT_ASSIGN_OR_RETURN(const auto dates, ReadDates(table, column, its_order));
    DatedColumn one{.column = column};
    for (int row = 0; row < table.row_count(); ++row) {
      if (const std::optional<Date>& date = dates[table.columns[column].codes[row]]) {
        one.times.push_back(date->seconds());
      } else if (!one.gap) {
        one.gap = row;
      }
    }
    // A date that nearly all rows share, such as that of the export, is not their time.
    const double earliest = std::ranges::min(one.times);
    if (5 * std::ranges::count(one.times, earliest) > 4 * std::ssize(one.times) ||
        std::ranges::any_of(dated,
                            [&](const DatedColumn& other) { return FollowsFrom(one, other); }))
      continue;
    std::erase_if(dated, [&](const DatedColumn& other) { return FollowsFrom(other, one); });
    one.is_in_order = std::ranges::is_sorted(one.times);
    dated.push_back(std::move(one));
  }
  return dated;
}

std::optional<int> SecondsOfHour(double hour) {
  if (hour < 0 || hour > 24 || hour != std::floor(hour)) return std::nullopt;
  return static_cast<int>(hour) * 3600;
}

// Returns each row's seconds since midnight, from times of day, their intervals or whole hours.
absl::StatusOr<std::vector<int>> ReadTimesOfDay(const Table& table, int column) {
  const Column& cells = table.columns[column];
  std::vector<std::optional<int>> by_code;
  for (const std::string& label : cells.labels) {
    const std::optional<double> hour = ParseNumber(label);
    const std::string_view start = std::string_view(label).substr(0, label.find('-'));
    by_code.push_back(hour ? SecondsOfHour(*hour)
                           : ParseTimeOfDay(absl::StripAsciiWhitespace(start)));
  }
  std::vector<int> seconds;
  for (int row = 0; row < table.row_count(); ++row) {
    const std::optional<int> second =
        cells.has_labels() ? by_code[cells.codes[row]] : SecondsOfHour(cells.numbers[row]);
    if (!second) {
      return BadInput(
          table.Where(row, column), ": ",
          Quote(cells.has_labels() ? cells.Label(row) : absl::StrCat(cells.numbers[row])),
          " is not a time of day; it needs one such as 14:30, or an hour up to 24");
    }
    seconds.push_back(*second);
  }
  return seconds;
}

// Whether a column has the name and the cells of a clock, and tells apart rows of one date.
bool IsClock(const Table& table, int column, std::span<const std::optional<Date>> dates,
             const Column& days, bool takes_hours) {
  const std::string& name = table.header[column];
  const Column& cells = table.columns[column];
  const bool has_times = std::ranges::any_of(
      cells.labels, [](const std::string& label) { return label.find(':') != std::string::npos; });
  const bool is_hour = HasWord(name, "hour|hr|he|stunde|heure|hora");
  if (has_times ? !is_hour && !HasWord(name, "time|clock|start|from|interval|period|zeit|uhrzeit")
                : !is_hour || !takes_hours) {
    return false;
  }
  const absl::StatusOr<std::vector<int>> seconds = ReadTimesOfDay(table, column);
  // A mistyped time is refused when the times are read, with its line.
  if (!seconds.ok()) return has_times && ParseTimeOfDay(cells.Label(0));
  absl::flat_hash_map<int, int> first_of_day;
  for (int row = 0; row < table.row_count(); ++row) {
    const std::optional<Date>& date = dates[days.codes[row]];
    if (date && first_of_day.emplace(date->day, (*seconds)[row]).first->second != (*seconds)[row])
      return true;
  }
  return false;
}

std::optional<int> FindClock(const Table& table, const Layout& layout, int date_column,
                             std::span<const std::optional<Date>> dates,
                             const v1::TableOptions& options) {
  const auto has_clock = [](const std::optional<Date>& date) { return date && date->second != 0; };
  if (layout.is_long() || std::ranges::any_of(dates, has_clock)) return std::nullopt;
  // A number of hours may be any feature, so it is a clock only where rows need their own times.
  const bool takes_hours = !options.lags().empty() || !options.bindings().empty();
  for (int column = 0; column < table.header.size(); ++column) {
    const bool is_free = std::ranges::count(layout.features, column) > 0 &&
                         !layout.named_features.contains(column) && !IsKeyColumn(layout, column);
    if (is_free && IsClock(table, column, dates, table.columns[date_column], takes_hours))
      return column;
  }
  return std::nullopt;
}

// Says that times are moved, and warns where that may come from a wrong idea of the zone.
void NoteMovedTimes(const Table& table, int column, std::span<const std::optional<Date>> dates,
                    const Zone& zone, const std::string& name, Diagnostics& notes) {
  const auto moved = std::ranges::find_if(dates, [&](const std::optional<Date>& date) {
    return date && date->has_offset && zone.Localize(*date).offset != date->offset;
  });
  if (moved == dates.end()) return;
  const std::string text =
      absl::StrCat("times such as ", Quote(table.columns[column].labels[moved - dates.begin()]),
                   " are read by the clock of ", name, ", which is the model's zone");
  if ((*moved)->offset == 0) {
    notes.Note("time-zone", text, "time_zone");
  } else {
    notes.Warn("time-zone", text + "; if it should be another, train with `time_zone`",
               "time_zone");
  }
}

absl::Status NotATime(const Table& table, int row, int column) {
  const Column& cells = table.columns[column];
  return BadInput(table.Where(row, column), ": ", Quote(cells.has_labels() ? cells.Label(row) : ""),
                  " is not a time; it needs a number, or a date such as 2026-03-01");
}

}  // namespace

absl::StatusOr<std::optional<int>> FindTimeColumn(const Table& table, const Layout& layout,
                                                  v1::DateOrder order, bool may_lack_dates,
                                                  std::string_view or_else) {
  const std::vector<int> columns = ColumnsOfDates(table, layout);
  if (layout.sample && std::ranges::count(columns, *layout.sample) > 0) return layout.sample;
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<DatedColumn> dated,
                           ReadCandidates(table, columns, order));
  for (const DatedColumn& one : dated) {
    if (one.is_in_order)
      return one.gap && may_lack_dates ? std::nullopt : std::optional(one.column);
  }
  if (dated.empty()) return std::nullopt;
  if (dated.size() > 1) {
    return BadInput("the rows are in order of neither ", Quote(table.header[dated[0].column]),
                    " nor ", Quote(table.header[dated[1].column]),
                    ", so training might see the future; give ", "`time_column`", or_else);
  }
  if (!dated[0].gap) return dated[0].column;
  return BadInput(table.Where(*dated[0].gap, dated[0].column),
                  ": the date is missing, and the rows are not in order of time; fill it in",
                  or_else);
}

absl::Status FindClockAndZone(const v1::TableSchema* schema, const Table& table, int dates,
                              Layout& layout, v1::TableOptions& options, Diagnostics& notes) {
  SOLVENT_ASSIGN_OR_RETURN(const Zone zone, Zone::Named(options.time_zone()));
  if (!HoldsDates(table.columns[dates])) return absl::OkStatus();
  v1::DateOrder order = options.date_order();
  SOLVENT_ASSIGN_OR_RETURN(const auto written, ReadDates(table, dates, order));
  if (schema != nullptr) {
    NoteMovedTimes(table, dates, written, zone, options.time_zone(), notes);
    return absl::OkStatus();
  }
  if (!layout.clock) layout.clock = FindClock(table, layout, dates, written, options);
  if (layout.clock) {
    options.set_clock_column(table.header[*layout.clock]);
    notes.Note("clock-column",
               absl::StrCat("a row's time is its ", Quote(table.header[dates]), " and its ",
                            Quote(options.clock_column()), " together"),
               "clock_column");
  }
  if (!options.time_zone().empty()) return absl::OkStatus();
  options.set_time_zone(ZoneOfOffsets(written));
  if (options.time_zone().empty()) return absl::OkStatus();
  notes.Note(
      "time-zone",
      absl::StrCat("days and hours follow the clock of ", options.time_zone(), ", which fits ",
                   Quote(table.header[dates]), "; `time_zone` names another zone"),
      "time_zone");
  return absl::OkStatus();
}

absl::Status FindRowTime(const v1::TableSchema* schema, Table& table, Layout& layout,
                         v1::TableOptions& options, Diagnostics& notes) {
  ReadNumbersAsDates(schema, layout, table);
  if (!layout.time && schema != nullptr && !options.time_column().empty())
    return BadInput("the table lacks the model's time column ", Quote(options.time_column()));
  if (!layout.time) {
    SOLVENT_ASSIGN_OR_RETURN(layout.time, FindTimeColumn(table, layout, options.date_order(),
                                                         /*may_lack_dates=*/false, ""));
    if (!layout.time) {
      return BadInput(DescribeUnreadTime(table, layout, options)
                          .value_or("no column of dates tells the rows' times; give `time_column`, "
                                    "which may also hold numbers"));
    }
    if (std::ranges::count(layout.ids, *layout.time) == 0) layout.ids.push_back(*layout.time);
    options.set_time_column(table.header[*layout.time]);
  }
  return FindClockAndZone(schema, table, *layout.time, layout, options, notes);
}

absl::StatusOr<std::vector<std::optional<Date>>> ReadLocalDates(const Table& table, int column,
                                                                std::string_view zone_name,
                                                                v1::DateOrder& order) {
  SOLVENT_ASSIGN_OR_RETURN(const Zone zone, Zone::Named(zone_name));
  SOLVENT_ASSIGN_OR_RETURN(auto dates, ReadDates(table, column, order));
  for (std::optional<Date>& date : dates) {
    if (!date) continue;
    date = zone.Localize(*date);
    // One instant has one weekday, whether it is written as 24:00 or as 00:00.
    date->day += date->second / Date::kSecondsInADay;
    date->second %= Date::kSecondsInADay;
  }
  return dates;
}

absl::StatusOr<std::vector<Date>> ReadRowDates(const Table& table, const Layout& layout,
                                               v1::TableOptions& options) {
  SOLVENT_ASSIGN_OR_RETURN(const Zone zone, Zone::Named(options.time_zone()));
  v1::DateOrder order = options.date_order();
  SOLVENT_ASSIGN_OR_RETURN(const auto written, ReadDates(table, *layout.time, order));
  options.set_date_order(order);
  std::vector<int> clock;
  if (layout.clock) {
    SOLVENT_ASSIGN_OR_RETURN(clock, ReadTimesOfDay(table, *layout.clock));
  }
  std::vector<Date> dates;
  dates.reserve(table.row_count());
  for (int row = 0; row < table.row_count(); ++row) {
    std::optional<Date> date = written[table.columns[*layout.time].codes[row]];
    if (!date) return NotATime(table, row, *layout.time);
    // The offset of a date's midnight need not be that of its later hours.
    if (layout.clock) date = Date{.day = date->day, .second = clock[row]};
    dates.push_back(zone.Localize(*date));
  }
  return dates;
}

absl::StatusOr<std::vector<double>> ReadRowTimes(const Table& table, const Layout& layout,
                                                 v1::TableOptions& options) {
  const Column& cells = table.columns[*layout.time];
  std::vector<double> times;
  times.reserve(table.row_count());
  if (HoldsDates(cells)) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Date> dates, ReadRowDates(table, layout, options));
    for (const Date& date : dates) times.push_back(date.seconds());
    return times;
  }
  for (int row = 0; row < table.row_count(); ++row) {
    times.push_back(cells.has_labels() ? ParseNumber(cells.Label(row)).value_or(kMissing)
                                       : cells.numbers[row]);
    if (!std::isfinite(times.back())) return NotATime(table, row, *layout.time);
  }
  return times;
}

}  // namespace solvent
