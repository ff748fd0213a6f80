#include "trainer/samples/uncertain_columns.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "absl/strings/str_join.h"
#include "common/status_macros.h"
#include "trainer/tasks/near_names.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

absl::Status RefuseIdlePattern(const std::string& pattern, const std::vector<std::string>& entries,
                               const std::vector<std::string>& header) {
  std::string hint =
      absl::StrCat("; the nearest are ", absl::StrJoin(NearNames(pattern, entries), ", "));
  if (entries.empty()) {
    hint = absl::StrCat(
        ", and the table has none. Name a column after its entry, as rhs:ROW, "
        "lower:NAME, upper:NAME or coef:ROW:VARIABLE; the nearest columns are ",
        absl::StrJoin(NearNames(pattern, header), ", "));
  }
  return BadInput("`uncertain_columns`: ", Quote(pattern), " matches no task column", hint);
}

// Returns the task columns that fit the patterns, in order of name.
absl::StatusOr<std::vector<std::string>> MatchingColumns(const std::vector<std::string>& header,
                                                         const v1::TableOptions& options) {
  std::vector<std::string> entries;
  std::ranges::copy_if(header, std::back_inserter(entries),
                       [](const std::string& name) { return Entry::Parse(name).has_value(); });
  const NameIndex index(entries);
  std::set<std::string> matched;
  for (const std::string& pattern : options.uncertain_columns()) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> found,
                             Within("`uncertain_columns`", index.FindAll(pattern)));
    if (found.empty()) return RefuseIdlePattern(pattern, entries, header);
    for (const int i : found) matched.insert(entries[i]);
  }
  std::vector<std::string> names(matched.begin(), matched.end());
  std::ranges::stable_sort(names, FoldsBefore);
  return names;
}

// Returns the entries of series that are new to a stored model, and that its patterns call
// uncertain.
absl::StatusOr<std::vector<std::string>> NewEntries(const std::vector<std::string>& entries,
                                                    const TableRequest& request) {
  const NameIndex index(entries);
  const NameIndex stored(request.possible_costs);
  std::set<std::string> found;
  for (const std::string& pattern : request.options.uncertain_columns()) {
    for (const int i : index.FindAll(pattern).value_or(std::vector<int>())) {
      if (!stored.FindExactly(entries[i])) found.insert(entries[i]);
    }
  }
  std::vector<std::string> names(found.begin(), found.end());
  if (names.empty() || !request.keep_unused_costs) return names;
  return BadInput("the model predicts only the series that it was trained on, and these are new: ",
                  ListSome(names), ". Train again, with their rows");
}

void MarkUses(const std::vector<std::string>& entries, size_t costs, TableRequest::Model& model) {
  model.uses.resize(costs);
  if (model.program == nullptr) return;
  const EntryFinder finder(*model.program);
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::optional<Entry> entry = Entry::Parse(entries[i]);
    model.uses[costs - entries.size() + i] =
        entry && !finder.Find(*entry).value_or(std::vector<Place>()).empty();
  }
}

}  // namespace

absl::Status AddUncertainColumns(const std::vector<std::string>& header, TableRequest& request) {
  std::vector<std::string> entries;
  if (request.schema != nullptr)
    entries.assign(request.schema->uncertain_entries().begin(),
                   request.schema->uncertain_entries().end());
  const bool may_have_new =
      request.schema != nullptr && !request.options.bindings().empty() &&
      (request.use != TableRequest::Use::kTraining || !request.keep_unused_costs);
  if (request.use == TableRequest::Use::kTraining && !may_have_new &&
      !request.options.uncertain_columns().empty()) {
    if (request.models.empty()) return BadInput("`uncertain_columns` needs model files");
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                             MatchingColumns(header, request.options));
    if (request.schema == nullptr) {
      entries = names;
      request.possible_costs.insert(request.possible_costs.end(), names.begin(), names.end());
    }
    const NameIndex predicted(entries);
    for (const std::string& name : names) {
      if (predicted.Knows(name)) continue;
      return BadInput("`uncertain_columns`: the model that the job starts from does not predict ",
                      Quote(name), "; start afresh");
    }
  }
  if (may_have_new) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<std::string> added, NewEntries(header, request));
    entries.insert(entries.end(), added.begin(), added.end());
    request.possible_costs.insert(request.possible_costs.end(), added.begin(), added.end());
  }
  if (entries.empty()) return absl::OkStatus();
  for (TableRequest::Model& model : request.models)
    MarkUses(entries, request.possible_costs.size(), model);
  return absl::OkStatus();
}

}  // namespace solvent
