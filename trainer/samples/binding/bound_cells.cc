#include "trainer/samples/binding/bound_cells.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "common/milp.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// Lists the periods in which something happened, each once.
class PeriodList {
 public:
  void Add(const Period& period) {
    if (labels_.empty() || labels_.back() != period.label) labels_.push_back(period.label);
  }
  bool empty() const { return labels_.empty(); }
  std::string Describe() const { return ListSome(labels_); }

 private:
  std::vector<std::string> labels_;
};

class CellGatherer {
 public:
  CellGatherer(const NamedRows& source, const TableRequest& request)
      : table_(source.table),
        bindings_(source.bindings),
        times_(source.times),
        names_(source.names),
        request_(request) {}

  absl::StatusOr<BoundCells> Run(Diagnostics& notes) && {
    const auto size = std::ssize(times_.periods) * std::ssize(names_.names);
    if (size > std::min<std::int64_t>(request_.max_values, INT32_MAX)) {
      return BadInput(times_.periods.size(), " samples of ", names_.names.size(),
                      " costs and entries pass the trainer's --max-data-values of ",
                      request_.max_values);
    }
    // A cell without a row becomes a row of the table too.
    SOLVENT_RETURN_IF_ERROR(
        table_.budget.CheckRoom(size, sizeof(BoundCell) + table_.header.size() * sizeof(double)));
    SortRows();
    auto next = given_.begin();
    for (int period = 0; period < times_.periods.size(); ++period) {
      const size_t first_cell = found_.cells.size();
      for (int name = 0; name < names_.names.size(); ++name) {
        BoundCell cell{period, name, static_cast<int>(found_.rows.size())};
        for (; next != given_.end() && next->period == period && next->name == name; ++next) {
          found_.rows.push_back(next->row);
          ++cell.count;
        }
        if (cell.count == 0 && !IsExpected(cell)) continue;
        SOLVENT_RETURN_IF_ERROR(SettleValue(cell));
        found_.cells.push_back(cell);
      }
      FillSkippedHour(std::span(found_.cells).subspan(first_cell));
    }
    Report(notes);
    return std::move(found_);
  }

 private:
  struct Given {
    int period;
    int name;
    int row;
    auto operator<=>(const Given&) const = default;
  };

  void SortRows() {
    lives_.assign(names_.series_count, {INT32_MAX, -1});
    for (const std::vector<int>& name_of_row : names_.name_of_row) {
      for (int row = 0; row < table_.row_count(); ++row) {
        if (name_of_row[row] == BoundNames::kNone) continue;
        const int period = times_.period_of[row];
        given_.push_back({period, name_of_row[row], row});
        auto& [first, last] = lives_[names_.names[name_of_row[row]].series];
        first = std::min(first, period);
        last = std::max(last, period);
      }
    }
    std::ranges::sort(given_);
  }

  const BoundColumn& ColumnOf(const BoundCell& cell) const {
    return bindings_.columns[names_.names[cell.name].column];
  }

  // Null if the values are not read.
  const Column* ValuesOf(const BoundCell& cell) const {
    const std::optional<int> column = ColumnOf(cell).values;
    return column && !table_.columns[*column].numbers.empty() ? &table_.columns[*column] : nullptr;
  }

  // The column of the cell's hour or slot, if its name has one.
  std::optional<int> ClockColumnOf(const BoundCell& cell) const {
    const std::optional<int> field = names_.clock_fields[names_.names[cell.name].column];
    return field ? std::optional(ColumnOf(cell).fields[*field]) : std::nullopt;
  }

  // How long the cell's hour or slot is. It is 0 if its name has neither, or a slot of the table's.
  int StepOf(const BoundCell& cell) const {
    const std::optional<int> column = ClockColumnOf(cell);
    if (!column) return 0;
    if (column == bindings_.added.slot) return times_.slot_seconds;
    return FoldName(table_.header[*column]) == kHourField ? RowPeriods::kSecondsInAnHour : 0;
  }

  std::int64_t ClockOf(const BoundCell& cell) const {
    return times_.periods[cell.period].start +
           std::int64_t{StepOf(cell)} * names_.names[cell.name].position;
  }

  // Whether a cell without a row is a gap in its series. February has no 30th day to lack.
  bool IsExpected(const BoundCell& cell) const {
    const auto [first, last] = lives_[names_.names[cell.name].series];
    if (cell.period < first || cell.period > last) return false;
    const std::optional<int> column = ClockColumnOf(cell);
    if (!column || (column != bindings_.added.slot && column != bindings_.added.hour)) return true;
    const Period& period = times_.periods[cell.period];
    return ClockOf(cell) < period.start + period.length;
  }

  std::int64_t ClockOfRow(int row) const {
    return times_.dates.empty() ? 0 : times_.dates[row].clock();
  }

  // Returns a field in which two rows differ, which is then one of another template.
  std::optional<int> FieldThatDiffers(int a, int b) const {
    for (const BoundColumn& bound : bindings_.columns) {
      for (const int field : bound.fields) {
        if (table_.columns[field].codes[a] != table_.columns[field].codes[b]) return field;
      }
    }
    return std::nullopt;
  }

  // Whether the rows are those of an hour that came twice, each with one value.
  bool IsRepeatedHour(const BoundCell& cell, std::span<const int> rows, Doubles numbers) const {
    const std::int64_t clock = ClockOfRow(rows[0]);
    const bool has_time =
        StepOf(cell) > 0 || (!times_.dates.empty() && times_.dates[rows[0]].second > 0);
    if (!has_time || !times_.MayBeRepeated(cell.period, std::max(clock, ClockOf(cell))) ||
        std::ranges::any_of(rows, [&](int row) { return ClockOfRow(row) != clock; })) {
      return false;
    }
    std::vector<double> values;
    for (const int row : rows) {
      if (!std::isnan(numbers[row])) values.push_back(numbers[row]);
    }
    std::ranges::sort(values);
    return std::ranges::unique(values).begin() - values.begin() <= 2;
  }

  absl::Status SettleValue(BoundCell& cell) {
    const Column* values = ValuesOf(cell);
    if (values == nullptr) return absl::OkStatus();
    const std::span<const int> rows = found_.RowsOf(cell);
    const Doubles numbers = values->numbers;
    const auto first =
        std::ranges::find_if(rows, [&](int row) { return !std::isnan(numbers[row]); });
    if (first == rows.end()) return absl::OkStatus();
    cell.value = numbers[*first];
    if (rows.size() == 1) return absl::OkStatus();
    const auto other = std::find_if(first, rows.end(), [&](int row) {
      return !std::isnan(numbers[row]) && numbers[row] != cell.value;
    });
    const bool is_twin = ClockOfRow(rows[0]) == ClockOfRow(rows[1]) &&
                         !FieldThatDiffers(rows[0], rows[1]) &&
                         names_.names[cell.name].is_predicted;
    if (other == rows.end() && !is_twin) return absl::OkStatus();
    if (IsRepeatedHour(cell, rows, numbers)) {
      cell.value = MeanOfRows(*values, rows);
      long_days_.Add(times_.periods[cell.period]);
    } else if (other == rows.end()) {
      twins_.push_back(table_.Where(rows[1]));
    } else if (request_.options.skip_incomplete()) {
      cell.value = kMissing;
      contradicted_.Add(times_.periods[cell.period]);
    } else {
      return Contradiction(cell, *first, *other);
    }
    return absl::OkStatus();
  }

  // Returns a column that would tell two rows apart, if it were a field.
  std::optional<int> LabelThatDiffers(int a, int b) const {
    if (const std::optional<int> field = FieldThatDiffers(a, b)) return field;
    for (int column = 0; column < table_.columns.size(); ++column) {
      const Column& cells = table_.columns[column];
      if (cells.has_labels() && cells.Label(a) != cells.Label(b)) return column;
    }
    return std::nullopt;
  }

  absl::Status Contradiction(const BoundCell& cell, int a, int b) const {
    const Doubles numbers = ValuesOf(cell)->numbers;
    std::string advice =
        "If a column tells them apart, make it a field of the template. If not, "
        "keep one, or give `skip_incomplete`";
    if (const std::int64_t step = std::abs(ClockOfRow(a) - ClockOfRow(b)); step > 0) {
      const bool is_hourly = step % RowPeriods::kSecondsInAnHour == 0 && StepOf(cell) == 0;
      advice = absl::StrCat("They are ", DescribeSeconds(static_cast<int>(step)),
                            " apart: tell them apart by {", is_hourly ? kHourField : kSlotField,
                            "}, or give one row for each of the model's");
    } else if (const std::optional<int> column = LabelThatDiffers(a, b)) {
      advice = absl::StrCat("They differ in ", Quote(table_.header[*column]),
                            ", so the template may need the field {", table_.header[*column], "}");
    }
    return BadInput(table_.line_word, "s ", table_.lines[a], " and ", table_.lines[b],
                    " both give ", Quote(names_.names[cell.name].text), " of ",
                    times_.periods[cell.period].label, ", as ", numbers[a], " and ", numbers[b],
                    ". ", advice);
  }

  // `cells` are those of one period.
  const BoundCell* CellAfter(std::span<const BoundCell> cells, size_t index, int positions) const {
    const auto place = static_cast<std::ptrdiff_t>(index) + positions;
    if (place < 0 || place >= std::ssize(cells) || cells[place].count == 0) return nullptr;
    const BoundName& from = names_.names[cells[index].name];
    const BoundName& to = names_.names[cells[place].name];
    return to.series == from.series && to.position == from.position + positions ? &cells[place]
                                                                                : nullptr;
  }

  // The hour that the clocks skip takes the mean of its neighbours, since the task still has it.
  void FillSkippedHour(std::span<BoundCell> cells) {
    for (size_t i = 0; i < cells.size(); ++i) {
      BoundCell& cell = cells[i];
      if (!std::isnan(cell.value)) continue;
      const int step = StepOf(cell);
      if (step == 0 || RowPeriods::kSecondsInAnHour % step != 0 ||
          !times_.MayBeSkipped(cell.period, ClockOf(cell))) {
        continue;
      }
      const BoundCell* before = CellAfter(cells, i, -RowPeriods::kSecondsInAnHour / step);
      const BoundCell* after = CellAfter(cells, i, RowPeriods::kSecondsInAnHour / step);
      if (before == nullptr || after == nullptr) continue;
      cell.value = std::midpoint(before->value, after->value);
      if (cell.count > 0 && std::isnan(cell.value)) continue;
      cell.first = static_cast<int>(found_.rows.size());
      cell.count = before->count + after->count;
      for (const BoundCell* neighbour : {before, after}) {
        for (int k = 0; k < neighbour->count; ++k)
          found_.rows.push_back(int{found_.rows[neighbour->first + k]});
      }
      short_days_.Add(times_.periods[cell.period]);
    }
  }

  void Report(Diagnostics& notes) const {
    if (!short_days_.empty()) {
      notes.Note("short-days",
                 "where the clocks skip an hour, it takes the mean of the hours "
                 "around it: " +
                     short_days_.Describe());
    }
    if (!long_days_.empty()) {
      notes.Note("long-days",
                 "where the clocks repeat an hour, it takes the mean of its two rows: " +
                     long_days_.Describe());
    }
    const auto is_gap = [&](const BoundCell& cell) {
      return cell.count == 0 && names_.names[cell.name].is_predicted;
    };
    if (const auto gap = std::ranges::find_if(found_.cells, is_gap);
        gap != found_.cells.end() && request_.use == TableRequest::Use::kDeciding) {
      notes.Warn(
          "missing-rows",
          absl::StrCat(std::ranges::count_if(found_.cells, is_gap), " values have no row, and ",
                       "are predicted without its features; the first is ",
                       names_.names[gap->name].text, " of ", times_.periods[gap->period].label));
    }
    if (!twins_.empty()) {
      notes.Warn("repeated-rows",
                 "these rows repeat an earlier one's time, series and value, and "
                 "count once: " +
                     ListSome(twins_));
    }
    if (!contradicted_.empty()) {
      notes.Note(
          "contradicting-rows",
          "values that two rows give differently count as missing: " + contradicted_.Describe(),
          "skip_incomplete");
    }
  }

  const Table& table_;
  const Bindings& bindings_;
  const RowPeriods& times_;
  const BoundNames& names_;
  const TableRequest& request_;
  std::vector<Given> given_;
  // Each series' first and last period.
  std::vector<std::pair<int, int>> lives_;
  BoundCells found_;
  PeriodList short_days_;
  PeriodList long_days_;
  PeriodList contradicted_;
  std::vector<std::string> twins_;
};

}  // namespace

absl::StatusOr<BoundCells> GatherCells(const NamedRows& source, const TableRequest& request,
                                       Diagnostics& notes) {
  return CellGatherer(source, request).Run(notes);
}

double MeanOfRows(const Column& column, std::span<const int> rows) {
  // A lone blank stays the kind of blank that it is.
  if (rows.size() == 1) return column.numbers[rows[0]];
  absl::InlinedVector<double, 8> values;
  for (const int row : rows) {
    if (!std::isnan(column.numbers[row])) values.push_back(column.numbers[row]);
  }
  if (values.empty()) return kMissing;
  std::ranges::sort(values);
  if (values.front() == values.back()) return values.front();
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace solvent
