#include "trainer/samples/binding/long_form.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_join.h"
#include "common/status_macros.h"
#include "trainer/samples/binding/bound_cells.h"
#include "trainer/samples/labels.h"
#include "trainer/samples/table_notes.h"
#include "trainer/samples/time/time_columns.h"

namespace solvent {
namespace {

// The label of a price's row in the column of stores, which the price does not depend on.
constexpr std::string_view kEveryLabel = "(all)";

// Adds a row to a column of labels, whose codes are in order of first sight.
class LabelWriter {
 public:
  void Add(std::string_view label) {
    if (column_.codes.empty() || label != column_.labels[column_.codes.back()]) {
      const auto [code, is_new] = codes_.try_emplace(label, column_.labels.size());
      if (is_new) column_.labels.emplace_back(label);
      column_.codes.push_back(code->second);
    } else {
      column_.codes.push_back(int{column_.codes.back()});
    }
  }
  Column Finish() && { return std::move(column_); }

 private:
  Column column_;
  absl::flat_hash_map<std::string, int> codes_;
};

// Gives the table the columns that the bindings add to its header.
void AddClockColumns(const Bindings& bindings, const RowPeriods& times, Table& table) {
  for (const auto& [column, step] : {std::pair(bindings.added.hour, RowPeriods::kSecondsInAnHour),
                                     std::pair(bindings.added.slot, times.slot_seconds)}) {
    if (!column) continue;
    LabelWriter writer;
    for (int row = 0; row < table.row_count(); ++row)
      writer.Add(absl::StrCat(times.SecondsInto(row) / step));
    table.columns[*column] = std::move(writer).Finish();
  }
}

int MostSlots(const RowPeriods& times) {
  // A month of minutes is more than any task has.
  constexpr std::int64_t kMost = 45'000;
  if (times.slot_seconds == 0) return 0;
  const std::int64_t longest = std::ranges::max(times.periods, {}, &Period::length).length;
  return static_cast<int>(
      std::min(kMost, longest / std::min(times.slot_seconds, RowPeriods::kSecondsInAnHour)));
}

// Refuses a column that is bound and lacking, unless the request can do without it.
absl::Status CheckValueColumns(const NamedRows& source, const TableRequest& request) {
  for (const BoundName& name : source.names.names) {
    const BoundColumn& bound = source.bindings.columns[name.column];
    // A stored model's task columns are checked once it is known whether a model file gives them.
    const bool is_needed = request.use == TableRequest::Use::kTraining ||
                           (name.is_predicted && request.use == TableRequest::Use::kScoring);
    if (bound.values || !is_needed) continue;
    return BadInput("`bindings`: there is no column ", Quote(bound.name), "; there are ",
                    ListSome(std::span(source.table.header).first(source.bindings.own_columns)));
  }
  return absl::OkStatus();
}

// A series that has ended gives no known entry either, as if its cell were empty.
void AddEndedEntries(const NamedRows& source, const v1::TableSchema& schema, KnownEntries& known) {
  const NameIndex trained({schema.task_columns().begin(), schema.task_columns().end()});
  std::vector<bool> is_given(trained.names().size());
  for (const EntryColumn& column : known.columns) {
    if (const auto index = trained.Find(column.name).value_or(std::nullopt))
      is_given[*index] = true;
  }
  for (const BoundColumn& bound : source.bindings.columns) {
    if (!bound.values || !bound.gives_entries()) continue;
    for (const int i :
         trained.FindAll(bound.name_template.Pattern()).value_or(std::vector<int>())) {
      if (is_given[i]) continue;
      is_given[i] = true;
      const size_t periods = source.times.periods.size();
      known.columns.push_back({trained.names()[i], std::vector<double>(periods, kMissing),
                               bound.name, std::vector<bool>(periods, true)});
    }
  }
}

KnownEntries TakeKnownEntries(const NamedRows& source, const TableRequest& request,
                              BoundCells& found) {
  const std::vector<BoundName>& names = source.names.names;
  const size_t periods = source.times.periods.size();
  KnownEntries known;
  std::vector<int> place_of(names.size(), BoundNames::kNone);
  for (int name = 0; name < names.size(); ++name) {
    if (names[name].is_predicted || !source.bindings.columns[names[name].column].values) continue;
    place_of[name] = static_cast<int>(known.columns.size());
    known.columns.push_back({names[name].text, std::vector<double>(periods, kMissing),
                             source.bindings.columns[names[name].column].name,
                             std::vector<bool>(periods, true)});
  }
  for (const BoundCell& cell : found.cells) {
    if (place_of[cell.name] == BoundNames::kNone) continue;
    EntryColumn& column = known.columns[place_of[cell.name]];
    column.values[cell.period] = cell.value;
    column.has_no_series[cell.period] = false;
  }
  std::erase_if(found.cells, [&](const BoundCell& cell) { return !names[cell.name].is_predicted; });
  for (int period = 0; period < periods; ++period)
    known.periods[source.times.periods[period].label] = period;
  if (request.schema != nullptr) AddEndedEntries(source, *request.schema, known);
  return known;
}

// Writes the long table's columns, with a row for each cell.
class LongWriter {
 public:
  LongWriter(const NamedRows& source, const BoundCells& found) : source_(source), found_(found) {}

  // Calls `label` for each cell.
  Column Labels(absl::FunctionRef<std::string_view(const BoundCell&)> label) const {
    LabelWriter writer;
    for (const BoundCell& cell : found_.cells) writer.Add(label(cell));
    return std::move(writer).Finish();
  }

  Column Numbers(absl::FunctionRef<double(const BoundCell&)> number) const {
    Column column;
    column.numbers.reserve(found_.cells.size());
    for (const BoundCell& cell : found_.cells) column.numbers.push_back(number(cell));
    return column;
  }

  // A cell of several rows takes their mean, or the label that they share.
  Column Merged(const Column& cells) const {
    if (!cells.numbers.empty())
      return Numbers([&](const BoundCell& cell) { return MeanOfRows(cells, found_.RowsOf(cell)); });
    if (!cells.has_labels()) return {};
    Column merged = Labels([&](const BoundCell& cell) { return SharedLabel(cells, cell); });
    merged.numbers_are_dates = cells.numbers_are_dates;
    return merged;
  }

  Column Field(int column) const {
    return Labels([&](const BoundCell& cell) -> std::string_view {
      const std::vector<int>& fields = ColumnOf(cell).fields;
      const auto field = std::ranges::find(fields, column);
      return field == fields.end() ? kEveryLabel
                                   : std::string_view(NameOf(cell).labels[field - fields.begin()]);
    });
  }

  // A column such as `split` says something of the whole sample. A cell without a row takes its
  // period's label. So does a row before the period's last time, or a week might be in two splits.
  Column OfPeriod(const Column& cells) const {
    const RowPeriods& times = source_.times;
    const auto clock = [&](int row) { return times.dates.empty() ? 0 : times.dates[row].clock(); };
    std::vector<int> last(times.periods.size(), -1);
    for (int row = 0; row < source_.table.row_count(); ++row) {
      int& latest = last[times.period_of[row]];
      if (latest < 0 || clock(row) > clock(latest)) latest = row;
    }
    return Labels([&](const BoundCell& cell) -> std::string_view {
      const int row = cell.count == 0 ? last[cell.period] : found_.rows[cell.first];
      return cells.Label(clock(row) == clock(last[cell.period]) ? row : last[cell.period]);
    });
  }

  // The forecasts of one bound column, and zero in the rows of others. With none, those of all.
  Column Forecasts(std::optional<int> only) const {
    return Numbers([&](const BoundCell& cell) {
      const std::optional<int> column = ColumnOf(cell).forecasts;
      if (only && column != only) return 0.0;
      return MeanOfRows(source_.table.columns[*column], found_.RowsOf(cell));
    });
  }

  Column Certain() const {
    return Numbers([&](const BoundCell& cell) {
      const std::optional<int> column = ColumnOf(cell).certain;
      return column ? MeanOfRows(source_.table.columns[*column], found_.RowsOf(cell)) : kMissing;
    });
  }

  std::vector<int> Lines() const {
    std::vector<int> lines;
    lines.reserve(found_.cells.size());
    for (const BoundCell& cell : found_.cells) {
      lines.push_back(cell.count == 0 ? source_.times.periods[cell.period].line
                                      : source_.table.lines[found_.rows[cell.first]]);
    }
    return lines;
  }

  const BoundName& NameOf(const BoundCell& cell) const { return source_.names.names[cell.name]; }
  const BoundColumn& ColumnOf(const BoundCell& cell) const {
    return source_.bindings.columns[NameOf(cell).column];
  }

 private:
  std::string_view SharedLabel(const Column& cells, const BoundCell& cell) const {
    std::string_view shared;
    for (const int row : found_.RowsOf(cell)) {
      const std::string& label = cells.Label(row);
      if (label.empty() || label == shared) continue;
      if (!shared.empty() && CategoryOf(label) != CategoryOf(shared)) return "";
      shared = shared.empty() ? label : std::min<std::string_view>(shared, label);
    }
    return shared;
  }

  const NamedRows& source_;
  const BoundCells& found_;
};

// Puts the long table together, and changes the layout to fit it.
class LongTable {
 public:
  LongTable(const NamedRows& source, const BoundCells& found, bool has_schema, Layout& layout)
      : source_(source),
        writer_(source, found),
        has_schema_(has_schema),
        layout_(layout),
        table_{.header = source.table.header,
               .columns = std::vector<Column>(source.table.header.size()),
               .lines = writer_.Lines(),
               .line_word = source.table.line_word,
               .units_row = source.table.units_row,
               .budget = source.table.budget} {
    for (const BoundName& name : source.names.names) {
      if (name.is_predicted) predicted_.insert(&source.bindings.columns[name.column]);
    }
  }

  Table Make(Diagnostics& notes) && {
    if (layout_.clock) Drop(*std::exchange(layout_.clock, std::nullopt));
    for (const std::vector<int>* columns : {&layout_.features, &layout_.ids}) {
      for (const int column : *columns) {
        if (column != layout_.time && std::ranges::count(layout_.keys, column) == 0)
          table_.columns[column] = writer_.Merged(source_.table.columns[column]);
      }
    }
    WriteFields();
    for (const std::optional<int> column : {layout_.split, layout_.model}) {
      if (column) table_.columns[*column] = writer_.OfPeriod(source_.table.columns[*column]);
    }
    WriteNames();
    WriteValues();
    WriteCertain();
    WriteForecasts(notes);
    return std::move(table_);
  }

 private:
  void Drop(int column) {
    for (std::vector<int>* columns : {&layout_.features, &layout_.ids, &layout_.ignored})
      std::erase(*columns, column);
  }

  int Append(std::string name, Column column) {
    table_.header.push_back(std::move(name));
    layout_.cells.push_back(column.has_labels() ? Cells::kLabels : Cells::kNumbers);
    table_.columns.push_back(std::move(column));
    return static_cast<int>(table_.columns.size()) - 1;
  }

  void WriteFields() {
    for (const int column : layout_.keys) {
      table_.columns[column] = writer_.Field(column);
      const auto& labels = table_.columns[column].labels;
      // A field of known entries alone says nothing about what is predicted.
      if (!has_schema_ && labels.size() == 1 && labels[0] == kEveryLabel) Drop(column);
    }
  }

  void WriteNames() {
    layout_.sample = layout_.time;
    table_.columns[*layout_.time] = writer_.Labels([&](const BoundCell& cell) -> std::string_view {
      return source_.times.periods[cell.period].label;
    });
    layout_.cells[*layout_.time] = Cells::kLabels;
    if (std::ranges::count(layout_.ids, *layout_.time) == 0) layout_.ids.push_back(*layout_.time);
    layout_.variable =
        Append("variable", writer_.Labels([&](const BoundCell& cell) -> std::string_view {
          return writer_.NameOf(cell).text;
        }));
    layout_.bound_column = source_.bindings.added.bound_column;
    table_.columns[*layout_.bound_column] = writer_.Labels(
        [&](const BoundCell& cell) -> std::string_view { return writer_.ColumnOf(cell).name; });
    if (!has_schema_ && predicted_.size() == 1) Drop(*layout_.bound_column);
  }

  void WriteValues() {
    const auto name = [](std::string* out, const BoundColumn* bound) { *out += bound->name; };
    layout_.cost = Append(absl::StrJoin(predicted_, " and ", name),
                          writer_.Numbers([](const BoundCell& cell) { return cell.value; }));
    layout_.bound_values.clear();
  }

  void WriteCertain() {
    if (std::ranges::any_of(predicted_,
                            [](const BoundColumn* one) { return one->certain.has_value(); }))
      layout_.certain = Append("known", writer_.Certain());
  }

  bool HasForecasts(const BoundColumn* bound) const {
    return bound->forecasts && !source_.table.columns[*bound->forecasts].numbers.empty();
  }

  // A baseline needs a forecast of everything, so a forecast of some columns is a feature of
  // theirs.
  void WriteForecasts(Diagnostics& notes) {
    std::vector<int> columns;
    for (const BoundColumn* bound : predicted_) {
      if (HasForecasts(bound)) columns.push_back(*bound->forecasts);
    }
    if (columns.empty()) return FindForecastAmongFeatures();
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const int column : columns) names.push_back(table_.header[column]);
    if (columns.size() == predicted_.size()) {
      layout_.forecasts_are_features = false;
      layout_.forecast = Append(absl::StrJoin(names, ", "), writer_.Forecasts(std::nullopt));
    }
    const bool become_features = !has_schema_ && columns.size() < predicted_.size();
    for (const int column : std::set(columns.begin(), columns.end())) {
      if (become_features) AddFeature(column);
      if (std::ranges::count(layout_.features, column) > 0)
        table_.columns[column] = writer_.Forecasts(column);
    }
    if (!become_features) return;
    notes.Note("partial-forecast",
               absl::StrCat("your forecast (", ListSome(names), ") is a feature of its column. To ",
                            "be a baseline, it needs a forecast of every predicted column"));
  }

  void AddFeature(int column) {
    const auto name = [&](int one) -> std::string_view { return table_.header[one]; };
    layout_.features.insert(
        std::ranges::lower_bound(layout_.features, name(column), FoldsBefore, name), column);
    // It is meant to be much like the values.
    layout_.named_features.insert(column);
  }

  void FindForecastAmongFeatures() {
    if (predicted_.size() > 1) return;
    const std::string name = FoldName((*predicted_.begin())->name);
    for (const int column : layout_.features) {
      const std::string folded = FoldName(table_.header[column]);
      if (table_.columns[column].numbers.empty() ||
          (folded != "forecast" && folded != "forecast_" + name && folded != name + "_forecast")) {
        continue;
      }
      layout_.forecast = column;
      layout_.forecasts_are_features = true;
    }
  }

  const NamedRows& source_;
  const LongWriter writer_;
  const bool has_schema_;
  Layout& layout_;
  Table table_;
  // The bindings' columns that give something to predict, in their order.
  std::set<const BoundColumn*> predicted_;
};

// The costs of a model without lags are not read, so that only their column shows.
void NoteOwnBoundValues(const NamedRows& source, const BoundCells& found, Diagnostics& notes) {
  for (const BoundCell& cell : found.cells) {
    const BoundName& name = source.names.names[cell.name];
    const BoundColumn& bound = source.bindings.columns[name.column];
    if (name.is_predicted && bound.values &&
        (source.table.columns[*bound.values].numbers.empty() || !std::isnan(cell.value))) {
      NoteOwnValues(bound.name, notes);
      return;
    }
  }
}

void NoteBindings(const NamedRows& source, const Layout& layout, const TableRequest& request,
                  Diagnostics& notes) {
  std::vector<int> counts(source.bindings.columns.size());
  for (const BoundName& name : source.names.names) ++counts[name.column];
  std::vector<std::string> parts;
  for (size_t i = 0; i < counts.size(); ++i) {
    const BoundColumn& bound = source.bindings.columns[i];
    parts.push_back(absl::StrCat(Quote(bound.name), " gives ", counts[i], " ",
                                 bound.gives_entries() ? (counts[i] == 1 ? "entry" : "entries")
                                                       : (counts[i] == 1 ? "cost" : "costs")));
  }
  const std::string& every = request.options.every();
  notes.Note("bindings",
             absl::StrCat(source.table.row_count(), " rows make ", source.times.periods.size(),
                          " samples, one for each ", every.empty() ? "time" : every, " of ",
                          Quote(source.table.header[*layout.time]), "; ", ListSome(parts)),
             "bindings");
}

}  // namespace

absl::Status RewriteAsLong(const Bindings& bindings, TableRequest& request, Table& table,
                           Layout& layout, KnownEntries& known, Diagnostics& notes) {
  SOLVENT_RETURN_IF_ERROR(FindRowTime(request.schema, table, layout, request.options, notes));
  SOLVENT_ASSIGN_OR_RETURN(const RowPeriods times,
                           FindPeriods(table, layout, request.options, notes));
  AddClockColumns(bindings, times, table);
  SOLVENT_ASSIGN_OR_RETURN(const BoundNames names,
                           FindBoundNames(table, bindings, MostSlots(times), request, notes));
  const NamedRows source{table, bindings, times, names};
  SOLVENT_RETURN_IF_ERROR(CheckValueColumns(source, request));
  if (request.use == TableRequest::Use::kTraining) NoteBindings(source, layout, request, notes);
  SOLVENT_ASSIGN_OR_RETURN(BoundCells found, GatherCells(source, request, notes));
  if (request.use == TableRequest::Use::kDeciding) NoteOwnBoundValues(source, found, notes);
  known = TakeKnownEntries(source, request, found);
  table = LongTable(source, found, request.schema != nullptr, layout).Make(notes);
  return absl::OkStatus();
}

}  // namespace solvent
