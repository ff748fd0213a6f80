#include "trainer/samples/raw_samples.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "common/status_macros.h"
#include "trainer/samples/binding/absences.h"
#include "trainer/samples/bound_table.h"
#include "trainer/samples/infeasible_rows.h"
#include "trainer/samples/leaks.h"
#include "trainer/samples/table_layout.h"
#include "trainer/samples/table_notes.h"
#include "trainer/samples/table_rows.h"
#include "trainer/samples/time/time_order.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

using Use = TableRequest::Use;

bool IgnoresTimeUnits(const TableRequest& request) {
  return request.schema == nullptr || request.schema->ignores_time_units();
}

absl::StatusOr<int> FindModel(const std::vector<TableRequest::Model>& models,
                              const std::string& label) {
  std::vector<std::string> given;
  std::vector<std::string> last_parts;
  std::vector<std::string> stems;
  for (const TableRequest::Model& model : models) {
    given.push_back(model.name);
    last_parts.push_back(std::filesystem::path(model.name).filename());
    const std::filesystem::path stem = std::filesystem::path(model.name).stem();
    stems.push_back(absl::EndsWithIgnoreCase(model.name, ".gz") ? stem.stem() : stem);
  }
  const std::string last_part = label.substr(label.find_last_of("/\\") + 1);
  for (const auto& [names, name] :
       {std::pair(&given, &label), std::pair(&last_parts, &last_part), std::pair(&stems, &label)}) {
    const auto fits = [&](const std::string& one) { return absl::EqualsIgnoreCase(one, *name); };
    if (std::ranges::count(*names, *name) == 1)
      return std::ranges::find(*names, *name) - names->begin();
    const auto count = std::ranges::count_if(*names, fits);
    if (count == 1) return std::ranges::find_if(*names, fits) - names->begin();
    if (count > 1) return BadInput(Quote(label), " could be several of ", ListSome(given));
  }
  return BadInput(Quote(label), " is none of the model files (", ListSome(given),
                  "); give it with `models` or, if the column is a feature, give that to "
                  "`categorical_columns`");
}

// Gathers a table's rows into samples. One gatherer makes one pass, in which it either removes the
// incomplete samples or collects the costs of all.
class SampleGatherer {
 public:
  SampleGatherer(const TableRequest& request, const NameIndex& possible_costs, BoundTable& source,
                 TableSamples start)
      : request_(request),
        possible_costs_(possible_costs),
        table_(source.table),
        layout_(source.layout),
        samples_(std::move(start)) {
    *data_.schema.mutable_options() = request.options;
    // A later call must ask for this itself, or it would drop days unseen.
    data_.schema.mutable_options()->clear_skip_incomplete();
    data_.schema.set_ignores_time_units(IgnoresTimeUnits(request));
    data_.features_per_cost = layout_.is_long();
    data_.holds_decisions = layout_.holds_decisions && with_costs();
    data_.line_word = table_.line_word;
  }

  // Removes from the table the samples that lack a cost or give one twice, with a note.
  absl::Status LeaveOutIncomplete(Diagnostics& notes) && {
    SOLVENT_RETURN_IF_ERROR(FindSamples());
    NumberSamples();
    incomplete_.assign(sample_count(), false);
    SOLVENT_RETURN_IF_ERROR(PlaceCosts());
    SOLVENT_RETURN_IF_ERROR(ReadForecasts());
    std::vector<std::string> places;
    for (int sample = 0; sample < sample_count(); ++sample) {
      const int row = first_rows_[sample];
      if (incomplete_[sample])
        places.push_back(layout_.is_long() ? SampleName(row) : table_.Where(row));
    }
    if (places.empty()) return absl::OkStatus();
    if (places.size() == incomplete_.size())
      return BadInput("every sample lacks a value to predict, or gives one twice");
    notes.Note("incomplete-samples",
               absl::StrCat(places.size(), " of ", sample_count(),
                            " samples are incomplete, and left out: ", ListSome(places)),
               "skip_incomplete");
    std::vector<bool> keeps(table_.row_count());
    for (int row = 0; row < keeps.size(); ++row)
      keeps[row] = !incomplete_[layout_.is_long() ? SampleOf(row) : row];
    table_.KeepRows(keeps);
    return absl::OkStatus();
  }

  absl::StatusOr<RawSamples> Gather() && {
    SOLVENT_RETURN_IF_ERROR(FindSamples());
    SOLVENT_ASSIGN_OR_RETURN(std::vector<double> times, PutInOrder());
    SOLVENT_RETURN_IF_ERROR(PlaceCosts());
    if (is_bound()) NameBoundColumns();
    if (request_.schema == nullptr && !request_.is_accepted) {
      SOLVENT_RETURN_IF_ERROR(CheckForLeaks(request_.possible_costs, table_, layout_));
      SOLVENT_RETURN_IF_ERROR(CheckForScaledLeaks(table_, layout_, samples_.notes));
    }
    std::vector<double> known_costs = KnownCosts();
    ReadCertainValues();
    if (!with_costs() && !is_bound()) NoteUnusedCosts();
    // The costs have been copied, and the features will need their memory.
    for (const auto& [cost, column] : layout_.costs)
      table_.columns[column].numbers = std::vector<double>();
    SOLVENT_RETURN_IF_ERROR(ReadForecasts());
    for (const int column : layout_.entries) SOLVENT_RETURN_IF_ERROR(ReadEntry(column));
    RawSamples raw{std::move(table_),      std::move(layout_), std::move(samples_),
                   std::move(first_rows_), std::move(rows_),   std::move(known_costs)};
    raw.samples.data.timeline = TimelineOf(raw, std::move(times), request_);
    return raw;
  }

 private:
  bool with_costs() const { return request_.use != Use::kDeciding; }
  bool is_bound() const { return layout_.bound_column.has_value(); }
  int sample_count() const { return static_cast<int>(first_rows_.size()); }
  const std::string& SampleName(int row) const {
    return table_.columns[*layout_.sample].Label(row);
  }
  int SampleOf(int row) const {
    return sample_of_code_[table_.columns[*layout_.sample].codes[row]];
  }
  int RowOf(size_t sample, size_t cost) const {
    return layout_.is_long() ? rows_[sample * samples_.costs.size() + cost] : first_rows_[sample];
  }

  // Marks a sample if this pass looks for incomplete ones, and otherwise refuses it.
  template <typename... Parts>
  absl::Status Incomplete(int sample, const Parts&... parts) {
    if (incomplete_.empty())
      return BadInput(parts..., ". To leave out such samples, give `skip_incomplete`");
    incomplete_[sample] = true;
    return absl::OkStatus();
  }

  absl::Status PlaceCosts() {
    SOLVENT_RETURN_IF_ERROR(ReadModels());
    SOLVENT_RETURN_IF_ERROR(ChooseCosts());
    SOLVENT_RETURN_IF_ERROR(layout_.is_long() ? PlaceRows() : absl::OkStatus());
    return ReadCosts();
  }

  void NumberSamples() {
    sample_of_code_.resize(layout_.is_long() ? sample_count() : 0);
    for (int sample = 0; sample < sample_of_code_.size(); ++sample)
      sample_of_code_[table_.columns[*layout_.sample].codes[first_rows_[sample]]] = sample;
  }

  absl::Status FindSamples() {
    if (!layout_.is_long()) {
      first_rows_.resize(table_.row_count());
      std::iota(first_rows_.begin(), first_rows_.end(), 0);
      return absl::OkStatus();
    }
    // Labels have their codes in order of first sight.
    const Column& names = table_.columns[*layout_.sample];
    for (int row = 0; row < table_.row_count(); ++row) {
      if (names.codes[row] < sample_count()) continue;
      if (names.Label(row).empty())
        return BadInput(table_.Where(row, *layout_.sample), ": the cell is empty");
      first_rows_.push_back(row);
    }
    for (const std::optional<int> column : {layout_.split, layout_.model}) {
      for (int row = 0; column && row < table_.row_count(); ++row) {
        const Column& cells = table_.columns[*column];
        const int first = first_rows_[names.codes[row]];
        if (cells.codes[row] == cells.codes[first] ||
            absl::EqualsIgnoreCase(cells.Label(row), cells.Label(first))) {
          continue;
        }
        return BadInput(table_.Where(row, *column), ": sample ", Quote(names.Label(row)), " is in ",
                        Quote(cells.Label(row)), " here, but in ", Quote(cells.Label(first)),
                        " on ", table_.Where(first));
      }
    }
    return absl::OkStatus();
  }

  // Sorts training samples by time, and returns the samples' times if they have any.
  absl::StatusOr<std::vector<double>> PutInOrder() {
    std::vector<double> times;
    if (layout_.time) {
      SOLVENT_ASSIGN_OR_RETURN(times,
                               ReadSampleTimes(table_, layout_, *data_.schema.mutable_options()));
    }
    if (layout_.time && request_.use == Use::kTraining) {
      const Column* names = layout_.is_long() ? &table_.columns[*layout_.sample] : nullptr;
      std::ranges::stable_sort(first_rows_, {}, [&](int row) {
        return times[names == nullptr ? row : names->codes[row]];
      });
      std::ranges::sort(times);
    }
    data_.lines.reserve(sample_count());
    for (const int row : first_rows_) data_.lines.push_back(table_.lines[row]);
    NumberSamples();
    return times;
  }

  absl::Status ReadModels() {
    if (!layout_.model) return absl::OkStatus();
    const Column& cells = table_.columns[*layout_.model];
    std::vector<int> by_code;
    for (int code = 0; code < cells.labels.size(); ++code) {
      const absl::StatusOr<int> model = FindModel(request_.models, cells.labels[code]);
      if (!model.ok())
        return Within(table_.Where(cells.RowOf(code), *layout_.model), model.status());
      by_code.push_back(*model);
    }
    for (const int row : first_rows_) samples_.models.push_back(by_code[cells.codes[row]]);
    return absl::OkStatus();
  }

  // Each possible cost as the table spells it, or empty if the table does not have it.
  absl::StatusOr<std::vector<std::string>> FindGivenCosts() {
    std::vector<std::string> given(request_.possible_costs.size());
    for (const auto& [cost, column] : layout_.costs) given[cost] = table_.header[column];
    if (!layout_.is_long()) return given;
    const Column& names = table_.columns[*layout_.variable];
    for (int code = 0; code < names.labels.size(); ++code) {
      const auto where = [&] { return table_.Where(names.RowOf(code), *layout_.variable); };
      const absl::StatusOr<std::optional<int>> cost = possible_costs_.Find(names.labels[code]);
      if (!cost.ok()) return Within(where(), cost.status());
      if (!*cost) {
        const bool are_variables = request_.needed_costs < given.size();
        return BadInput(where(), ": the model has no ", are_variables ? "variable " : "cost ",
                        Quote(names.labels[code]), "; it has ", ListSome(request_.possible_costs),
                        are_variables && code == 0 ? absl::StrCat(". ", kHowToExportNames) : "");
      }
      cost_of_code_.push_back(**cost);
      if (given[**cost].empty()) given[**cost] = names.labels[code];
    }
    return given;
  }

  absl::Status ChooseCosts() {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<std::string> given, FindGivenCosts());
    std::vector<bool> in_play(request_.models.size(), samples_.models.empty());
    for (const int model : samples_.models) in_play[model] = true;
    used_.assign(given.size(), request_.models.empty());
    for (int model = 0; model < in_play.size(); ++model) {
      for (int cost = 0; in_play[model] && cost < given.size(); ++cost)
        used_[cost] = used_[cost] || request_.models[model].uses[cost];
    }
    std::vector<std::string> lacking;
    for (int cost = 0; cost < given.size(); ++cost) {
      const std::string& name = request_.possible_costs[cost];
      const bool needed = cost < request_.needed_costs || data_.holds_decisions ||
                          (is_bound() && Entry::Parse(name));
      const bool is_given = !given[cost].empty();
      // A series that a stored model knows may have ended.
      const bool may_end = is_bound() && request_.schema != nullptr && used_[cost];
      if (needed && used_[cost] && !is_given && !may_end && (with_costs() || layout_.is_long()))
        lacking.push_back(name);
      if (!is_given && !(needed && (request_.keep_unused_costs || may_end))) continue;
      samples_.costs.push_back(cost);
      data_.cost_names.push_back(is_given && !request_.has_cost_map ? given[cost] : name);
    }
    if (!lacking.empty()) {
      // Uncertain entries come last.
      const char* known = Entry::Parse(lacking.back()) ? "true values of " : "costs ";
      return BadInput("the table lacks the ", data_.holds_decisions ? "decisions " : known,
                      ListSome(lacking));
    }
    const std::int64_t values = std::int64_t{sample_count()} * data_.cost_count();
    if (values <= request_.max_values) return absl::OkStatus();
    return BadInput(sample_count(), " samples of ", data_.cost_count(),
                    " costs pass the trainer's --max-data-values of ", request_.max_values);
  }

  absl::Status PlaceRows() {
    for (int& cost : cost_of_code_)
      cost =
          static_cast<int>(std::ranges::lower_bound(samples_.costs, cost) - samples_.costs.begin());
    rows_.assign(first_rows_.size() * samples_.costs.size(), kNoRow);
    const Column& names = table_.columns[*layout_.variable];
    for (int row = 0; row < table_.row_count(); ++row) {
      const int cost = cost_of_code_[names.codes[row]];
      const int before = std::exchange(rows_[SampleOf(row) * samples_.costs.size() + cost], row);
      if (before == kNoRow) continue;
      const bool alike = names.codes[before] == names.codes[row];
      SOLVENT_RETURN_IF_ERROR(Incomplete(SampleOf(row), table_.line_word, "s ",
                                         table_.lines[before], " and ", table_.lines[row],
                                         " both give variable ", Quote(names.Label(before)),
                                         alike ? "" : ", or " + Quote(names.Label(row)) + ",",
                                         " of sample ", Quote(SampleName(row))));
    }
    return absl::OkStatus();
  }

  bool Uses(int sample, int cost) const {
    const int possible = samples_.costs[cost];
    return samples_.models.empty() ? used_[possible]
                                   : request_.models[samples_.models[sample]].uses[possible];
  }

  // For each of the data's costs, the column that holds it, if any.
  std::vector<std::optional<int>> ColumnsOf(std::optional<int> long_column,
                                            const std::map<int, int>& wide_columns) const {
    std::vector<std::optional<int>> columns(samples_.costs.size(), long_column);
    for (int cost = 0; cost < columns.size(); ++cost) {
      const auto found = wide_columns.find(samples_.costs[cost]);
      if (found != wide_columns.end()) columns[cost] = found->second;
    }
    return columns;
  }

  double NumberAt(int row, std::optional<int> column) const {
    if (row == kNoRow || !column || table_.columns[*column].numbers.empty()) return kMissing;
    return table_.columns[*column].numbers[row];
  }

  absl::Status EmptyCell(int sample, int row, int column) {
    return Incomplete(sample, table_.Where(row, column),
                      ": the cell is empty or NaN; it needs a number");
  }

  absl::Status ReadCosts() {
    const std::vector<std::optional<int>> columns = ColumnsOf(layout_.cost, layout_.costs);
    data_.costs.resize(first_rows_.size() * columns.size());
    for (int sample = 0; sample < sample_count(); ++sample) {
      for (int cost = 0; cost < columns.size(); ++cost) {
        const size_t index = sample * columns.size() + cost;
        const int row = RowOf(sample, cost);
        const double value = with_costs() || row == kNoRow ? NumberAt(row, columns[cost]) : 0;
        if (!std::isnan(value)) {
          data_.costs[index] = value;
        } else if (is_bound() || !Uses(sample, cost)) {
          data_.absent.resize(data_.costs.size());
          data_.absent[index] = true;
          if (Uses(sample, cost)) absences_.Add(sample, cost, /*has_row=*/row != kNoRow, data_);
          if (layout_.is_long()) rows_[index] = kNoRow;
        } else if (row == kNoRow) {
          SOLVENT_RETURN_IF_ERROR(
              Incomplete(sample, "sample ", Quote(SampleName(first_rows_[sample])), ", from ",
                         table_.Where(first_rows_[sample]), ", has no row for variable ",
                         Quote(data_.cost_names[cost])));
        } else {
          SOLVENT_RETURN_IF_ERROR(EmptyCell(sample, row, *columns[cost]));
        }
      }
    }
    return absl::OkStatus();
  }

  void NameBoundColumns() {
    data_.bound_columns.resize(data_.cost_count());
    const Column& names = table_.columns[*layout_.variable];
    for (int row = 0; row < table_.row_count(); ++row) {
      std::string& column = data_.bound_columns[cost_of_code_[names.codes[row]]];
      if (column.empty()) column = table_.columns[*layout_.bound_column].Label(row);
    }
    absences_.Report(
        request_, data_, [&](int sample) { return SampleName(first_rows_[sample]); },
        samples_.notes);
  }

  std::vector<double> KnownCosts() const {
    if (request_.options.lags().empty()) return {};
    const std::vector<std::optional<int>> columns = ColumnsOf(layout_.cost, layout_.costs);
    std::vector<double> known;
    known.reserve(data_.costs.size());
    for (int sample = 0; sample < sample_count(); ++sample) {
      for (int cost = 0; cost < columns.size(); ++cost)
        known.push_back(NumberAt(RowOf(sample, cost), columns[cost]));
    }
    return known;
  }

  void ReadCertainValues() {
    if (!layout_.certain && layout_.certain_costs.empty()) return;
    const std::vector<std::optional<int>> columns =
        ColumnsOf(layout_.certain, layout_.certain_costs);
    data_.certain.reserve(data_.costs.size());
    for (int sample = 0; sample < sample_count(); ++sample) {
      for (int cost = 0; cost < columns.size(); ++cost) {
        data_.certain.push_back(
            data_.Has(sample, cost) ? NumberAt(RowOf(sample, cost), columns[cost]) : kMissing);
      }
    }
  }

  // Without lags these columns are not read, so that an empty one cannot be told from any other.
  void NoteUnusedCosts() {
    for (const int column : layout_.CostColumns()) {
      const std::vector<double>& numbers = table_.columns[column].numbers;
      if (!numbers.empty() &&
          std::ranges::all_of(numbers, [](double one) { return std::isnan(one); }))
        continue;
      NoteOwnValues(table_.header[column], samples_.notes);
      return;
    }
  }

  absl::Status ReadForecasts() {
    if ((!with_costs() && !request_.wants_forecasts) ||
        (!layout_.forecast && layout_.forecasts.empty()))
      return absl::OkStatus();
    const std::vector<std::optional<int>> columns = ColumnsOf(layout_.forecast, layout_.forecasts);
    std::vector<double> forecasts(data_.costs.size());
    for (int sample = 0; sample < sample_count(); ++sample) {
      for (int cost = 0; cost < columns.size(); ++cost) {
        if (!data_.Has(sample, cost)) continue;
        const double value = NumberAt(RowOf(sample, cost), columns[cost]);
        forecasts[sample * columns.size() + cost] = value;
        if (!std::isnan(value)) continue;
        if (!columns[cost] && layout_.forecasts_are_features) return absl::OkStatus();
        if (!columns[cost]) {
          return BadInput("there is no column ", Quote("forecast:" + data_.cost_names[cost]),
                          "; a forecast needs a column for all that is predicted");
        }
        if (!incomplete_.empty() && !layout_.forecasts_are_features) incomplete_[sample] = true;
      }
    }
    data_.forecasts = std::move(forecasts);
    return absl::OkStatus();
  }

  // In a long table, a '*' at the end stands for each row's variable.
  absl::Status ReadEntry(int column) {
    const std::string& source = table_.header[column];
    const std::string_view name = KnownName(source).value_or(source);
    const bool per_variable = layout_.is_long() && name.ends_with(":*");
    for (int cost = 0; cost < (per_variable ? data_.cost_count() : 1); ++cost) {
      EntryColumn& entry = samples_.entries.emplace_back(std::string(name));
      entry.source = source;
      if (per_variable) entry.name.replace(name.size() - 1, 1, data_.cost_names[cost]);
      for (int sample = 0; sample < sample_count(); ++sample)
        entry.values.push_back(
            NumberAt(per_variable ? RowOf(sample, cost) : first_rows_[sample], column));
    }
    if (per_variable || !layout_.is_long()) return absl::OkStatus();
    for (int row = 0; row < table_.row_count(); ++row) {
      const double value = NumberAt(row, column);
      double& of_sample = samples_.entries.back().values[SampleOf(row)];
      if (std::isnan(of_sample)) of_sample = value;
      if (std::isnan(value) || value == of_sample) continue;
      return BadInput(table_.Where(row, column), ": sample ", Quote(SampleName(row)), " has ",
                      value, " here, but ", of_sample, " in an earlier row");
    }
    return absl::OkStatus();
  }

  const TableRequest& request_;
  const NameIndex& possible_costs_;
  Table& table_;
  Layout& layout_;
  TableSamples samples_;
  Dataset& data_ = samples_.data;
  std::vector<int> first_rows_;
  // This marks each incomplete sample in the pass that looks for them, and is otherwise empty.
  std::vector<bool> incomplete_;
  // For each possible cost, whether some sample's model uses it.
  std::vector<bool> used_;
  // For a long table: what its labels stand for, and the row of each sample and cost.
  std::vector<int> sample_of_code_;
  std::vector<int> cost_of_code_;
  std::vector<int> rows_;
  Absences absences_;
};

// Gives each sample the known entries of its period.
void AddKnownEntries(const KnownEntries& known, RawSamples& raw) {
  if (known.columns.empty()) return;
  std::vector<int> periods;
  periods.reserve(raw.first_rows.size());
  for (const int row : raw.first_rows)
    periods.push_back(known.periods.at(raw.table.columns[*raw.layout.sample].Label(row)));
  for (const EntryColumn& column : known.columns) {
    EntryColumn& entry = raw.samples.entries.emplace_back(column.name);
    entry.source = column.source;
    for (const int period : periods) {
      entry.values.push_back(column.values[period]);
      entry.has_no_series.push_back(column.has_no_series[period]);
    }
  }
}

}  // namespace

absl::StatusOr<RawSamples> ReadRawSamples(const std::string& file_name, TableFile file,
                                          TableRequest request) {
  file.keeps_time_units = !IgnoresTimeUnits(request);
  TableSamples samples{.data = {.file_name = file_name}};
  KnownEntries known;
  SOLVENT_ASSIGN_OR_RETURN(BoundTable source,
                           ReadBoundTable(std::move(file), request, samples.notes, &known));
  const NameIndex costs(request.possible_costs);
  auto& [table, layout] = source;
  if (!request.follows_split_column()) layout.split.reset();
  if (request.has_cost_map) {
    samples.unused_costs =
        layout.is_long()
            ? LeaveOutUnusedRows(costs, layout, table)
            : TakeUnusedPrices(costs.names(), table, layout,
                               request.schema == nullptr ? layout.features : layout.ignored);
  }
  // A bound table's incomplete samples are of use, and none is refused.
  if (request.options.skip_incomplete() && !layout.bound_column)
    SOLVENT_RETURN_IF_ERROR(
        SampleGatherer(request, costs, source, {}).LeaveOutIncomplete(samples.notes));
  LeaveOutInfeasibleRows(request.infeasible_lines, layout, table, samples.notes);
  if (!layout.bound_column) SOLVENT_RETURN_IF_ERROR(SettleTime(table, layout, request, samples));
  SOLVENT_ASSIGN_OR_RETURN(RawSamples raw,
                           SampleGatherer(request, costs, source, std::move(samples)).Gather());
  AddKnownEntries(known, raw);
  return raw;
}

}  // namespace solvent
