#include "trainer/samples/task_columns.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/status_macros.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

constexpr std::string_view kModelFileColumn = "model";

}  // namespace

std::vector<Place> PlacesOfColumn(const EntryFinder& finder, std::string_view column) {
  const std::optional<Entry> entry = Entry::Parse(column);
  return entry ? finder.Find(*entry).value_or(std::vector<Place>()) : std::vector<Place>();
}

std::vector<EntryColumn> AllTaskColumns(const TableSamples& samples) {
  std::vector<EntryColumn> columns = samples.entries;
  const Dataset& data = samples.data;
  for (int k = data.cost_count() - data.schema.uncertain_entries_size(); k < data.cost_count();
       ++k) {
    EntryColumn& column = columns.emplace_back(data.cost_names[k]);
    for (int sample = 0; sample < data.sample_count(); ++sample)
      column.values.push_back(data.Has(sample, k) ? data.Costs(sample)[k] : kMissing);
  }
  return columns;
}

void RecordTaskColumns(int model_files, TableSamples& samples) {
  v1::TableSchema& schema = samples.data.schema;
  if (!samples.models.empty() && model_files > 1) schema.add_task_columns(kModelFileColumn);
  for (const EntryColumn& column : samples.entries) {
    if (!KnownName(column.source) &&
        !std::ranges::all_of(column.values, [](double value) { return std::isnan(value); }))
      schema.add_task_columns(column.name);
  }
}

absl::Status CheckTaskColumns(const v1::TableSchema& trained, const v1::Milp& base,
                              const TableSamples& samples) {
  if (trained.task_columns().empty()) return absl::OkStatus();
  const EntryFinder finder(base);
  // Columns are compared by what they set, since one entry has many spellings.
  std::set<Place> given;
  for (const EntryColumn& column : samples.entries) {
    for (const Place& place : PlacesOfColumn(finder, column.name)) given.insert(place);
  }
  const auto is_given = [&](const Place& place) { return given.contains(place); };
  std::vector<std::string> lacking;
  for (const std::string& column : trained.task_columns()) {
    const bool has_it = column == kModelFileColumn
                            ? !samples.models.empty()
                            : std::ranges::all_of(PlacesOfColumn(finder, column), is_given);
    if (!has_it) lacking.push_back(column);
  }
  if (lacking.empty()) return absl::OkStatus();
  return BadInput("the table lacks the task column", lacking.size() > 1 ? "s " : " ",
                  ListSome(lacking), ", which set each sample's task in training. Add ",
                  lacking.size() > 1 ? "them" : "it",
                  ", or give a model file that holds the right numbers with `models`");
}

}  // namespace solvent
