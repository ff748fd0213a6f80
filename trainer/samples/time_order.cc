#include "trainer/samples/time_order.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "common/status_macros.h"
#include "trainer/files/tables/dates.h"

namespace solvent {
namespace {

// `or_else` ends a refusal with another way out.
absl::StatusOr<std::optional<int>> FindTimeColumn(const Table& table, const Layout& layout,
                                                  v1::DateOrder order, std::string_view or_else) {
  std::vector<int> columns;
  for (const int column : layout.features) {
    if (layout.cells[column] != Cells::kLabels && HoldsDates(table.columns[column]))
      columns.push_back(column);
  }
  for (const int column : layout.ids) {
    if (!HoldsOnlyDates(table.columns[column])) continue;
    if (column == layout.sample) return column;
    columns.push_back(column);
  }
  std::vector<int> unordered;
  std::optional<std::string> undated;
  for (const int column : columns) {
    const Column& cells = table.columns[column];
    v1::DateOrder its_order = order;
    SOLVENT_ASSIGN_OR_RETURN(const auto dates, ReadDates(table, column, its_order));
    std::vector<double> times;
    std::optional<int> gap;
    for (int row = 0; row < table.row_count(); ++row) {
      if (const std::optional<Date>& date = dates[cells.codes[row]]) {
        times.push_back(date->seconds());
      } else if (!gap) {
        gap = row;
      }
    }
    // A date that nearly all rows share, such as that of the export, is not their time.
    if (const double earliest = std::ranges::min(times);
        5 * std::ranges::count(times, earliest) > 4 * std::ssize(times))
      continue;
    if (std::ranges::is_sorted(times)) return gap ? std::nullopt : std::optional(column);
    unordered.push_back(column);
    if (gap) undated = table.Where(*gap, column);
  }
  if (unordered.empty()) return std::nullopt;
  if (unordered.size() > 1) {
    return BadInput("the rows are in order of neither ", Quote(table.header[unordered[0]]), " nor ",
                    Quote(table.header[unordered[1]]), ", so training might see the future; give ",
                    "`time_column`", or_else);
  }
  if (!undated) return unordered[0];
  return BadInput(*undated,
                  ": the date is missing, and the rows are not in order of time; fill it ", "in",
                  or_else);
}

// Returns none where no column gives every sample a date. Such a table is not refused, since it
// gives its own split or is only scored.
std::vector<double> FindDates(const RawSamples& raw) {
  const Table& table = raw.table;
  v1::TableOptions options = raw.samples.data.schema.options();
  const std::optional<int> column =
      FindTimeColumn(table, raw.layout, options.date_order(), "").value_or(std::nullopt);
  if (!column) return {};
  std::vector<int> rows = raw.feature_rows();
  std::erase(rows, kNoRow);
  const absl::StatusOr<std::vector<double>> by_row = ReadTimes(table, *column, rows, options);
  if (!by_row.ok()) return {};
  std::vector<double> dates(raw.first_rows.size(), -kInfinity);
  const size_t rows_each = raw.samples.data.feature_rows();
  for (size_t i = 0, next = 0; i < raw.feature_rows().size(); ++i) {
    if (raw.feature_rows()[i] != kNoRow)
      dates[i / rows_each] = std::max(dates[i / rows_each], (*by_row)[next++]);
  }
  return std::ranges::count(dates, -kInfinity) == 0 ? dates : std::vector<double>();
}

}  // namespace

absl::StatusOr<std::vector<double>> ReadTimes(const Table& table, int column,
                                              std::span<const int> rows,
                                              v1::TableOptions& options) {
  const Column& cells = table.columns[column];
  std::vector<double> by_code;
  if (HoldsDates(cells)) {
    v1::DateOrder order = options.date_order();
    SOLVENT_ASSIGN_OR_RETURN(const auto dates, ReadDates(table, column, order));
    options.set_date_order(order);
    for (const std::optional<Date>& date : dates)
      by_code.push_back(date ? date->seconds() : kMissing);
  } else {
    for (const std::string& label : cells.labels)
      by_code.push_back(ParseNumber(label).value_or(kMissing));
  }
  std::vector<double> times;
  for (const int row : rows) {
    times.push_back(cells.has_labels() ? by_code[cells.codes[row]] : cells.numbers[row]);
    if (std::isfinite(times.back())) continue;
    return BadInput(table.Where(row, column), ": ",
                    Quote(cells.has_labels() ? cells.Label(row) : ""),
                    " is not a time; it needs a number, or a date such as 2026-03-01");
  }
  return times;
}

absl::StatusOr<std::vector<double>> ReadSampleTimes(const Table& table, const Layout& layout,
                                                    v1::TableOptions& options) {
  std::vector<int> rows(table.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  SOLVENT_ASSIGN_OR_RETURN(std::vector<double> by_row,
                           ReadTimes(table, *layout.time, rows, options));
  if (!layout.is_long()) return by_row;
  const Column& samples = table.columns[*layout.sample];
  std::vector<double> times(samples.labels.size(), -kInfinity);
  for (const int row : rows) {
    double& time = times[samples.codes[row]];
    time = std::max(time, by_row[row]);
  }
  return times;
}

std::string WhereAndWhen(const Table& table, const Layout& layout, int row) {
  if (!layout.time || !table.columns[*layout.time].has_labels()) return table.Where(row);
  return absl::StrCat(table.Where(row), " (", table.columns[*layout.time].Label(row), ")");
}

absl::Status AdoptTimeColumn(const Table& table, const TableRequest& request, Layout& layout) {
  const bool split_would_do = request.follows_split_column() && request.options.lags().empty();
  SOLVENT_ASSIGN_OR_RETURN(layout.time,
                           FindTimeColumn(table, layout, request.options.date_order(),
                                          split_would_do ? ", or add a column 'split'" : ""));
  if (layout.time && std::ranges::count(layout.ids, *layout.time) == 0)
    layout.ids.push_back(*layout.time);
  return absl::OkStatus();
}

Timeline TimelineOf(const RawSamples& raw, std::vector<double> times, const TableRequest& request) {
  if (raw.layout.time)
    return {std::move(times), HoldsDates(raw.table.columns[*raw.layout.time]), request.options};
  // Lags follow the order that their model was trained in, and no other column.
  const bool wants_dates = request.options.lags().empty() &&
                           (request.use == TableRequest::Use::kScoring ||
                            (request.use == TableRequest::Use::kTraining && raw.layout.split));
  return {wants_dates ? FindDates(raw) : std::vector<double>(), /*are_dates=*/true,
          request.options};
}

}  // namespace solvent
