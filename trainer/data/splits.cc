#include "trainer/data/splits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/ascii.h"
#include "common/status_macros.h"
#include "trainer/files/tables/dates.h"

namespace solvent {
namespace {

// Moves the samples from `count` on to `later`. Samples of one time stay together.
void MoveTail(size_t count, Doubles times, std::vector<int>& earlier, std::vector<int>& later) {
  while (!times.empty() && count > 0 && count < earlier.size() &&
         times[earlier[count - 1]] == times[earlier[count]]) {
    --count;
  }
  later.assign(earlier.begin() + static_cast<int>(count), earlier.end());
  earlier.resize(count);
}

absl::Status SplitInOrder(size_t samples, Doubles times, Dataset& data) {
  if (samples < 2) return BadInput("there is one sample; training and testing need one each");
  data.train.resize(samples);
  std::iota(data.train.begin(), data.train.end(), 0);
  MoveTail(9 * samples / 10, times, data.train, data.test);
  MoveTail(std::min(8 * samples / 10, data.train.size()), times, data.train, data.validation);
  if (data.train.empty()) std::swap(data.train, data.validation);
  if (data.train.empty()) return BadInput("too few samples differ in time to train and test on");
  return absl::OkStatus();
}

absl::Status SplitByColumn(const Table& table, int column, std::span<const int> first_rows,
                           Doubles times, Dataset& data) {
  const Column& cells = table.columns[column];
  std::vector<std::vector<int>*> splits;
  for (const std::string& label : cells.labels) {
    const std::string name = absl::AsciiStrToLower(label);
    if (name != "train" && name != "validation" && name != "test") {
      return BadInput(table.Where(cells.RowOf(static_cast<int>(splits.size())), column), ": ",
                      Quote(label), " is not train, validation or test");
    }
    splits.push_back(name == "train" ? &data.train : &data.validation);
    if (name == "test") splits.back() = &data.test;
  }
  for (int sample = 0; sample < first_rows.size(); ++sample)
    splits[cells.codes[first_rows[sample]]]->push_back(sample);
  if (data.train.empty() || data.test.empty()) {
    return BadInput("column 'split' names no '", data.train.empty() ? "train" : "test", "' rows");
  }
  if (data.validation.empty())
    MoveTail(data.train.size() - data.train.size() / 10, times, data.train, data.validation);
  if (data.train.empty()) std::swap(data.train, data.validation);
  return absl::OkStatus();
}

absl::Status LeaveGaps(size_t gap, Doubles times, Dataset& data) {
  for (std::vector<int>* split : {&data.train, &data.validation}) {
    if (split->empty()) continue;
    const size_t size = split->size();
    std::vector<int> left_out;
    MoveTail(size - std::min(gap, size), times, *split, left_out);
    if (!split->empty()) continue;
    return BadInput("a time gap of ", gap, " leaves none of the ", size,
                    split == &data.train ? " training" : " validation", " samples");
  }
  return absl::OkStatus();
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

absl::StatusOr<std::optional<int>> FindTimeColumn(const Table& table, const Layout& layout,
                                                  v1::DateOrder order) {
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
                    "--time-column, or add a column 'split'");
  }
  if (!undated) return unordered[0];
  return BadInput(*undated,
                  ": the date is missing, and the rows are not in order of time; fill it ",
                  "in, or add a column 'split'");
}

absl::Status SplitSamples(const Table& table, const Layout& layout, std::span<const int> first_rows,
                          Doubles times, Dataset& data, std::vector<std::string>& notes) {
  const int gap = data.schema.options().time_gap();
  if (gap < 0) return BadInput("time_gap is ", gap, "; it must not be negative");
  SOLVENT_RETURN_IF_ERROR(layout.split
                              ? SplitByColumn(table, *layout.split, first_rows, times, data)
                              : SplitInOrder(first_rows.size(), times, data));
  SOLVENT_RETURN_IF_ERROR(LeaveGaps(gap, times, data));
  data.in_time_order = layout.time || gap > 0;

  std::string note =
      layout.split ? "the split follows the column 'split'" : "the split is 80/10/10";
  absl::StrAppend(&note, ", in ",
                  layout.time ? "order of " + Quote(table.header[*layout.time]) : "file order");
  const size_t used = data.train.size() + data.validation.size() + data.test.size();
  if (gap > 0)
    absl::StrAppend(&note, "; the gaps leave out ", first_rows.size() - used, " samples");
  notes.push_back(std::move(note));
  if (layout.time && times[data.test.front()] <= times[data.train.back()]) {
    notes.push_back(absl::StrCat(
        "warning: the test sample on ", table.Where(first_rows[data.test.front()]),
        " is no later than the training sample on ", table.Where(first_rows[data.train.back()]),
        ", so the test may flatter the model"));
  }
  return absl::OkStatus();
}

}  // namespace solvent
