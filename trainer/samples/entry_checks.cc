#include "trainer/samples/entry_checks.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "common/status_macros.h"
#include "trainer/samples/task_columns.h"
#include "trainer/tasks/near_names.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

constexpr std::string_view kHowToTrust =
    "If the column is right as it is, give it to `trusted_columns`";

bool IsFinite(double value) { return std::abs(value) < kInfiniteBound; }

// The finite values of a task column.
class ColumnRange {
 public:
  explicit ColumnRange(Doubles values)
      : is_mostly_blank_(2 * std::ranges::count_if(values, [](double x) { return std::isnan(x); }) >
                         std::ssize(values)) {
    std::ranges::copy_if(values, std::back_inserter(sorted_), IsFinite);
    std::ranges::sort(sorted_);
  }

  // Data of both signs, such as returns, says nothing about the file's number. The other members
  // need this to be true.
  bool has_one_sign() const {
    return !sorted_.empty() && (sorted_.front() < 0) != (sorted_.back() > 0);
  }
  bool Opposes(double number) const { return (sorted_.back() > 0 ? number : -number) < 0; }

  bool LeavesOut(double number) const {
    // A column that only lists the exceptions leaves the file's number to all other samples.
    if (is_mostly_blank_) return false;
    // The file may have been exported on one of the samples' days, though with fewer digits.
    const double slack = 1e-5 * std::abs(number);
    const auto next = std::ranges::lower_bound(sorted_, number - slack);
    if (next != sorted_.end() && *next <= number + slack) return false;
    return number < low() || number > high();
  }

  // These leave out a fiftieth at each end, so that one odd day does not hide a moved constant.
  double low() const { return sorted_[sorted_.size() / 50]; }
  double high() const { return sorted_[sorted_.size() - 1 - sorted_.size() / 50]; }

 private:
  bool is_mostly_blank_;
  std::vector<double> sorted_;
};

// The numbers that a model file has where the columns go.
class FileNumbers {
 public:
  FileNumbers(const v1::Milp& milp, std::span<const EntryColumn> columns) {
    const EntryFinder finder(milp);
    for (const EntryColumn& column : columns) {
      const std::vector<Place> places = PlacesOfColumn(finder, column.name);
      numbers_.push_back(places.empty() ? 0 : places[0].Get(milp));
      ++in_columns_[numbers_.back()];
    }
    for (int row = 0; row < RowCount(milp); ++row) {
      ++in_rows_[milp.row_lower(row)];
      if (milp.row_upper(row) != milp.row_lower(row)) ++in_rows_[milp.row_upper(row)];
    }
  }

  // It is zero if the file lacks the column's entry.
  double operator[](size_t column) const { return numbers_[column]; }

  // Among all of a file's rows, two may have one side by chance.
  bool IsPlaceholder(double number) const {
    const auto rows = in_rows_.find(number);
    return in_columns_.at(number) > 1 || (rows != in_rows_.end() && rows->second > 2);
  }

 private:
  std::vector<double> numbers_;
  std::map<double, int> in_columns_;
  std::map<double, int> in_rows_;
};

// The columns that fail one of the checks, and the particulars of the first.
struct Misfits {
  void Add(size_t column, const EntryColumn& entry, const ColumnRange& range, std::string_view file,
           double number) {
    if (names.empty()) {
      first = absl::StrCat("column ", Quote(entry.name), " typically runs from ", range.low(),
                           " to ", range.high(), ", but replaces ", number, " in ", file);
      first_column = column;
    }
    names.emplace(column, entry.name);
  }

  std::string Describe() const {
    std::vector<std::string> others;
    for (const auto& [column, name] : names) {
      if (column != first_column) others.push_back(name);
    }
    return others.empty() ? first : absl::StrCat(first, "; likewise ", ListSome(others));
  }

  std::map<size_t, std::string> names;
  std::string first;
  size_t first_column = 0;
};

NameIndex IndexOf(std::span<const EntryColumn> columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const EntryColumn& column : columns) names.push_back(column.name);
  return NameIndex(std::move(names));
}

std::vector<bool> FindTrusted(const v1::TableOptions& options,
                              std::span<const EntryColumn> columns) {
  const NameIndex index = IndexOf(columns);
  std::vector<bool> trusted(columns.size());
  for (const std::string& pattern : options.trusted_columns()) {
    for (const int column : index.FindAll(pattern).value_or(std::vector<int>()))
      trusted[column] = true;
  }
  return trusted;
}

}  // namespace

absl::Status CheckEntriesAgainstFiles(std::span<const NamedTask> files, bool is_accepted,
                                      TableSamples& samples) {
  const std::vector<EntryColumn> columns = AllTaskColumns(samples);
  if (columns.empty()) return absl::OkStatus();
  const std::vector<bool> trusted = FindTrusted(samples.data.schema.options(), columns);
  std::vector<ColumnRange> ranges;
  ranges.reserve(columns.size());
  for (const EntryColumn& column : columns) ranges.emplace_back(column.values);
  std::vector<std::vector<int>> samples_of(files.size());
  for (int sample = 0; sample < samples.models.size(); ++sample)
    samples_of[samples.models[sample]].push_back(sample);

  Misfits opposite;
  Misfits outside;
  for (size_t file = 0; file < files.size(); ++file) {
    const FileNumbers numbers(files[file].task->milp(), columns);
    for (size_t i = 0; i < columns.size(); ++i) {
      const double number = numbers[i];
      const auto sets_it = [&](int sample) { return !std::isnan(columns[i].values[sample]); };
      if (trusted[i] || !ranges[i].has_one_sign() || number == 0 || !IsFinite(number)) continue;
      if (!samples.models.empty() && std::ranges::none_of(samples_of[file], sets_it)) continue;
      if (ranges[i].Opposes(number)) {
        opposite.Add(i, columns[i], ranges[i], files[file].name, number);
      } else if (ranges[i].LeavesOut(number) && !numbers.IsPlaceholder(number)) {
        outside.Add(i, columns[i], ranges[i], files[file].name, number);
      }
    }
  }
  if (!opposite.names.empty()) {
    std::string text = absl::StrCat(
        opposite.Describe(),
        ". That has the opposite sign, as when an exporter flips a row, so the ",
        "job would learn from the wrong tasks. Negate the column, or write the row with its ",
        "variables on the left and this number alone on the right. ", kHowToTrust);
    if (!is_accepted) return BadInput(samples.data.file_name, ": ", text);
    samples.notes.Warn("opposite-signs", std::move(text), "trusted_columns");
  }
  if (outside.names.empty()) return absl::OkStatus();
  samples.notes.Warn(
      "outside-column-range",
      absl::StrCat(outside.Describe(), ". If an exporter moved a constant into that number, such ",
                   "as an opening stock, the constant is lost: put it into the column too, or ",
                   "make it a fixed variable. ", kHowToTrust),
      "trusted_columns");
  return absl::OkStatus();
}

absl::Status CheckTrustedPatterns(const v1::TableOptions& options, const TableSamples& samples) {
  if (options.trusted_columns().empty()) return absl::OkStatus();
  const NameIndex index = IndexOf(AllTaskColumns(samples));
  for (const std::string& pattern : options.trusted_columns()) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> found,
                             Within("`trusted_columns`", index.FindAll(pattern)));
    if (!found.empty()) continue;
    return BadInput("`trusted_columns`: ", Quote(pattern), " matches no task column",
                    index.names().empty() ? ", and the table has none" : "; the nearest are ",
                    absl::StrJoin(NearNames(pattern, index.names()), ", "));
  }
  return absl::OkStatus();
}

}  // namespace solvent
