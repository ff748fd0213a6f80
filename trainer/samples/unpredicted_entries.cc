#include "trainer/samples/unpredicted_entries.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "trainer/samples/task_columns.h"

namespace solvent {
namespace {

// Returns the name of each entry of a program that is of the same kind as one of `examples`.
std::vector<std::string> EntriesLike(
    const google::protobuf::RepeatedPtrField<std::string>& examples, const v1::Milp& milp) {
  std::set<std::string> kinds;
  for (const std::string& example : examples)
    kinds.insert(FoldName(example.substr(0, example.find(':'))));
  std::vector<std::string> names;
  for (const std::string& kind : kinds) {
    const bool of_variables = kind != "rhs" && kind != "coef";
    for (int j = 0; of_variables && j < VariableCount(milp); ++j)
      names.push_back(absl::StrCat(kind, ":", VariableName(milp, j)));
    for (int row = 0; kind != "objective" && row < milp.row_names_size(); ++row) {
      const std::string name = absl::StrCat(kind, ":", PlainRowName(milp.row_names(row)));
      if (kind != "coef") {
        names.push_back(name);
        continue;
      }
      ForEachEntry(milp.matrix(), row, [&](int j, double /*coefficient*/) {
        names.push_back(absl::StrCat(name, ":", VariableName(milp, j)));
      });
    }
  }
  return names;
}

std::vector<std::string> CalledUncertain(std::vector<std::string> names,
                                         const v1::TableOptions& options) {
  const NameIndex index(std::move(names));
  std::set<std::string> found;
  for (const std::string& pattern : options.uncertain_columns()) {
    for (const int i : index.FindAll(pattern).value_or(std::vector<int>()))
      found.insert(index.names()[i]);
  }
  return {found.begin(), found.end()};
}

// Returns the names of the columns that it takes.
std::vector<std::string> TakeUncertainColumns(TableSamples& samples) {
  std::vector<std::string> names;
  for (const EntryColumn& column : samples.entries) {
    if (!KnownName(column.source)) names.push_back(column.name);
  }
  names = CalledUncertain(std::move(names), samples.data.schema.options());
  std::erase_if(samples.entries, [&](const EntryColumn& column) {
    return !KnownName(column.source) && std::ranges::binary_search(names, column.name);
  });
  return names;
}

// An entry that is not predicted, and the column that gives its known values, or null.
struct UnpredictedEntry {
  std::string name;
  const EntryColumn* known = nullptr;
};

std::map<Place, UnpredictedEntry> UnpredictedIn(const v1::Milp& milp, const v1::Inputs& trained,
                                                std::vector<std::string> names,
                                                const TableSamples& samples) {
  const v1::TableSchema& schema = samples.data.schema;
  const EntryFinder base(trained.base_task().milp());
  for (std::string& name :
       CalledUncertain(EntriesLike(trained.schema().uncertain_entries(), milp), schema.options())) {
    // One that training had, with no column, was a constant then too.
    if (PlacesOfColumn(base, name).empty()) names.push_back(std::move(name));
  }
  std::map<Place, UnpredictedEntry> entries;
  if (names.empty()) return entries;
  const EntryFinder finder(milp);
  for (const std::string& name : names) {
    for (const Place& place : PlacesOfColumn(finder, name)) entries.try_emplace(place, name);
  }
  for (const std::string& name : schema.uncertain_entries()) {
    for (const Place& place : PlacesOfColumn(finder, name)) entries.erase(place);
  }
  for (const EntryColumn& column : samples.entries) {
    for (const Place& place : PlacesOfColumn(finder, column.name)) {
      if (const auto found = entries.find(place); found != entries.end())
        found->second.known = &column;
    }
  }
  return entries;
}

}  // namespace

std::optional<Remark> RefuseUnpredictedEntries(const v1::Inputs& trained,
                                               std::span<const NamedProgram> programs,
                                               TableSamples& samples) {
  if (trained.schema().uncertain_entries().empty()) return std::nullopt;
  Dataset& data = samples.data;
  const std::vector<std::string> columns = TakeUncertainColumns(samples);
  const std::string_view cure = data.bound_columns.empty()
                                    ? "Give its value in a column known:NAME, or train a new model"
                                    : "Give it rows in the table";
  std::map<int, std::map<Place, UnpredictedEntry>> by_program;
  std::optional<Remark> first;
  for (const int sample : data.test) {
    const int index = samples.models.empty() ? 0 : samples.models[sample];
    const auto [entries, is_new] = by_program.try_emplace(index);
    if (is_new) entries->second = UnpredictedIn(programs[index].milp, trained, columns, samples);
    std::vector<std::string> names;
    for (const auto& [place, entry] : entries->second) {
      if (entry.known == nullptr || std::isnan(entry.known->values[sample]))
        names.push_back(entry.name);
    }
    if (names.empty()) continue;
    data.remarks.push_back(
        {.sample = sample,
         .refuses = true,
         .text = absl::StrCat("the model cannot predict ", ListSome(names),
                              ", which is uncertain and new to it, so ", programs[index].name,
                              " has only a placeholder there. ", cure)});
    if (!first) first = data.remarks.back();
  }
  return first;
}

}  // namespace solvent
