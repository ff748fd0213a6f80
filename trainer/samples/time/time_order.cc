#include "trainer/samples/time/time_order.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "common/status_macros.h"
#include "trainer/samples/time/series_columns.h"
#include "trainer/samples/time/time_columns.h"
#include "trainer/samples/time/time_names.h"
#include "trainer/samples/time/zones.h"

namespace solvent {
namespace {

void CarryToOutput(int column, Layout& layout) {
  if (std::ranges::count(layout.ids, column) == 0) layout.ids.push_back(column);
}

absl::Status AdoptTimeColumn(const Table& table, const TableRequest& request, Layout& layout,
                             Diagnostics& notes) {
  const v1::TableOptions& options = request.options;
  const bool split_would_do = request.follows_split_column() && options.lags().empty();
  SOLVENT_ASSIGN_OR_RETURN(
      layout.time, FindTimeColumn(table, layout, options.date_order(),
                                  /*may_lack_dates=*/options.lags().empty() || request.is_accepted,
                                  split_would_do ? ", or add a column 'split'" : ""));
  if (layout.time) {
    CarryToOutput(*layout.time, layout);
  } else if (const std::optional<std::string> unread = DescribeUnreadTime(table, layout, options)) {
    if ((request.fold || !options.lags().empty()) && !request.is_accepted) return BadInput(*unread);
    notes.Warn("unread-time", "the samples keep the file's order, though " + *unread,
               "time_column");
  }
  return absl::OkStatus();
}

// Returns a column that dates a table which need not be put in order, and so is not refused for
// lacking one.
std::optional<int> FindDateColumn(const Table& table, const Layout& layout,
                                  const TableRequest& request) {
  // Lags follow the order that their model was trained in, and no other column.
  if (!request.options.lags().empty()) return std::nullopt;
  v1::DateOrder order = request.options.date_order();
  const std::optional<int> column =
      (request.schema == nullptr || request.schema->date_column().empty()
           ? FindTimeColumn(table, layout, order, /*may_lack_dates=*/true, "")
           : NameIndex(table.header).Find(request.schema->date_column()))
          .value_or(std::nullopt);
  if (!column || !HoldsDates(table.columns[*column])) return std::nullopt;
  return ReadDates(table, *column, order).ok() ? column : std::nullopt;
}

absl::Status AdoptSeriesColumn(Table& table, Layout& layout, v1::TableOptions& options) {
  SOLVENT_ASSIGN_OR_RETURN(std::vector<double> clocks, ReadRowTimes(table, layout, options));
  SOLVENT_ASSIGN_OR_RETURN(const Zone zone, Zone::Named(options.time_zone()));
  const bool are_dates = HoldsDates(table.columns[*layout.time]);
  for (double& time : clocks) time = are_dates ? zone.ClockAt(time) : time;
  const std::optional<int> column = FindSeriesColumn(table, layout, clocks, are_dates);
  if (!column) return absl::OkStatus();
  layout.series = {*column};
  options.add_series_columns(table.header[*column]);
  SpellNumbers(table.columns[*column]);
  layout.cells[*column] = Cells::kLabels;
  CarryToOutput(*column, layout);
  return absl::OkStatus();
}

std::vector<double> FindDates(const RawSamples& raw) {
  const v1::TableSchema& schema = raw.samples.data.schema;
  if (schema.date_column().empty()) return {};
  Layout layout = raw.layout;
  layout.time = NameIndex(raw.table.header).FindExactly(schema.date_column());
  v1::TableOptions options = schema.options();
  const absl::StatusOr<std::vector<double>> times = ReadSampleTimes(raw.table, layout, options);
  if (!times.ok()) return {};
  std::vector<double> dates;
  dates.reserve(raw.first_rows.size());
  for (const int row : raw.first_rows)
    dates.push_back(
        (*times)[layout.is_long() ? raw.table.columns[*layout.sample].codes[row] : row]);
  return dates;
}

}  // namespace

absl::Status SettleTime(Table& table, Layout& layout, TableRequest& request,
                        TableSamples& samples) {
  v1::TableOptions& options = request.options;
  SOLVENT_RETURN_IF_ERROR(Zone::Named(options.time_zone()).status());
  ReadNumbersAsDates(request.schema, layout, table);
  const bool has_lags = !options.lags().empty();
  if (!layout.time && (!layout.split || has_lags) && request.use == TableRequest::Use::kTraining)
    SOLVENT_RETURN_IF_ERROR(AdoptTimeColumn(table, request, layout, samples.notes));
  const std::optional<int> dates =
      layout.time ? layout.time : FindDateColumn(table, layout, request);
  if (!dates) return absl::OkStatus();
  if (HoldsDates(table.columns[*dates])) samples.data.schema.set_date_column(table.header[*dates]);
  SOLVENT_RETURN_IF_ERROR(
      FindClockAndZone(request.schema, table, *dates, layout, options, samples.notes));
  if (layout.clock) CarryToOutput(*layout.clock, layout);
  const bool may_have_series = has_lags && !options.lags_count_samples() && !layout.is_long();
  if (!may_have_series || !layout.series.empty() || request.schema != nullptr)
    return absl::OkStatus();
  return AdoptSeriesColumn(table, layout, options);
}

absl::StatusOr<std::vector<double>> ReadSampleTimes(const Table& table, const Layout& layout,
                                                    v1::TableOptions& options) {
  SOLVENT_ASSIGN_OR_RETURN(std::vector<double> by_row, ReadRowTimes(table, layout, options));
  if (!layout.is_long()) return by_row;
  const Column& samples = table.columns[*layout.sample];
  std::vector<double> times(samples.labels.size(), -kInfinity);
  for (int row = 0; row < table.row_count(); ++row) {
    double& time = times[samples.codes[row]];
    time = std::max(time, by_row[row]);
  }
  return times;
}

std::string WhereAndWhen(const Table& table, const Layout& layout, int row) {
  if (!layout.time || !table.columns[*layout.time].has_labels()) return table.Where(row);
  std::string when = table.columns[*layout.time].Label(row);
  if (layout.clock) {
    const Column& clock = table.columns[*layout.clock];
    absl::StrAppend(
        &when, " ",
        clock.has_labels() ? clock.Label(row) : absl::StrCat("hour ", clock.numbers[row]));
  }
  return absl::StrCat(table.Where(row), " (", when, ")");
}

Timeline TimelineOf(const RawSamples& raw, std::vector<double> times, const TableRequest& request) {
  size_t series = 1;
  if (!raw.layout.series.empty()) {
    const std::vector<std::string> names = SeriesOfRows(raw.table, raw.layout, raw.first_rows);
    series = std::set(names.begin(), names.end()).size();
  }
  if (!raw.layout.time) return {FindDates(raw), /*are_dates=*/true, request.options, series};
  return {std::move(times), HoldsDates(raw.table.columns[*raw.layout.time]), request.options,
          series};
}

}  // namespace solvent
