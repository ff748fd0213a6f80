#include "trainer/samples/table_notes.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

std::string Describe(const v1::FeatureColumn& column) {
  std::vector<std::string> parts(column.categories().begin(), column.categories().end());
  if (column.has_effects())
    parts = {absl::StrCat(column.effects().labels_size(),
                          " labels, by their effects on what is predicted")};
  if (column.has_flag_value()) parts.push_back(absl::StrCat(column.flag_value()));
  if (parts.size() == 1 && !column.has_effects() &&
      (column.has_flag_value() || column.blank_is_none()))
    parts[0] += " or blank";
  if (column.weekday()) parts.emplace_back("weekday");
  if (column.time_of_year()) parts.emplace_back("time of year");
  if (column.time_of_day()) parts.emplace_back("time of day");
  return parts.empty() ? column.name() : absl::StrCat(column.name(), " (", ListSome(parts), ")");
}

// Spreadsheets count days from 1900, and databases write 20260301.
std::vector<std::string> DatesAsNumbers(const Dataset& data) {
  std::vector<std::string> names;
  for (int f = 0; f < data.schema.fills_size(); ++f) {
    const std::string name = FoldName(data.feature_names[f]);
    const double mean = data.schema.fills(f);
    const bool is_in_range = (mean > 3e4 && mean < 6e4) || (mean > 1.9e7 && mean < 2.2e7);
    if (is_in_range && (name == "day" || name == "time" || name.ends_with("date")))
      names.push_back(data.feature_names[f]);
  }
  return names;
}

}  // namespace

void NoteOwnValues(std::string_view column, Diagnostics& notes) {
  notes.Note(
      "own-values",
      absl::StrCat("a sample's own values of what is predicted, as in column ", Quote(column),
                   ", never reach its decision. Give any that is already certain as ",
                   Quote(absl::StrCat(kKnownPrefix, column))));
}

Diagnostics DescribeColumns(const std::vector<std::string>& header, const Layout& layout,
                            const TableRequest& request, const TableSamples& samples) {
  const Dataset& data = samples.data;
  Diagnostics notes;
  const bool for_training = request.use == TableRequest::Use::kTraining;
  // The uncertain entries are the last of the costs.
  const auto first_entry = std::ranges::find_if(data.cost_names, [&](const std::string& name) {
    return !request.options.uncertain_columns().empty() && Entry::Parse(name);
  });
  const std::vector<std::string> costs(data.cost_names.begin(), first_entry);
  const std::vector<std::string> uncertain(first_entry, data.cost_names.end());
  std::vector<std::string> targets;
  if (!costs.empty())
    targets.push_back(absl::StrCat(costs.size(), data.holds_decisions ? " decisions" : " costs"));
  if (!uncertain.empty())
    targets.push_back(absl::StrCat(uncertain.size(), " uncertain task ",
                                   uncertain.size() == 1 ? "entry" : "entries"));
  if (for_training) {
    notes.Note(
        "table-shape",
        absl::StrCat(data.file_name, ": ",
                     layout.bound_column ? "bound"
                     : layout.is_long()  ? "long"
                                         : "wide",
                     " table of ", data.train.size(), " training, ", data.validation.size(),
                     " validation and ", data.test.size(), " test samples, with ",
                     absl::StrJoin(targets, ", "), " and ", data.feature_count(), " features"));
  }
  const auto list = [&](std::string_view code, std::string_view what,
                        const std::vector<std::string>& names) {
    if (!names.empty()) notes.Note(code, absl::StrCat(what, ": ", ListSome(names)));
  };
  const auto list_columns = [&](std::string_view code, std::string_view what,
                                const std::vector<int>& columns) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const int column : columns) names.push_back(header[column]);
    list(code, what, names);
  };
  list("ignored-columns", "these columns are ignored", samples.ignored);
  list("unused-costs", "no variable uses these costs of the data, so they are left out",
       samples.unused_costs);
  if (const auto count =
          std::ranges::count_if(data.certain, [](double one) { return !std::isnan(one); });
      count > 0) {
    notes.Note("known-values", absl::StrCat(count, count == 1 ? " value is" : " values are",
                                            " known, and used in place of any forecast"));
  }
  if (!for_training) return notes;

  list("costs", data.holds_decisions ? "decisions" : "costs", costs);
  list("uncertain-columns", "these entries of the task are known only afterwards, and predicted",
       uncertain);
  for (const auto& [kind, what] : {std::pair(v1::COLUMN_KIND_UNSPECIFIED, "numeric features"),
                                   std::pair(v1::COLUMN_KIND_CATEGORY, "categorical features"),
                                   std::pair(v1::COLUMN_KIND_DATE, "date features")}) {
    std::vector<std::string> names;
    for (const v1::FeatureColumn& column : data.schema.columns()) {
      if (column.kind() == kind) names.push_back(Describe(column));
    }
    list("features", what, names);
  }
  list_columns("ids", "ids, which are carried to the output", layout.ids);
  list_columns("task-columns", "these columns set entries of each sample's task", layout.entries);
  if (layout.bound_column) {
    std::vector<std::string> names;
    names.reserve(samples.entries.size());
    for (const EntryColumn& entry : samples.entries) names.push_back(entry.name);
    list("task-columns", "these entries of each sample's task are known in advance", names);
  }
  if (layout.model) notes.Note("task-columns", "the column 'model' names each sample's model file");
  if (!data.forecasts.empty()) {
    std::vector<int> columns;
    if (layout.forecast) columns.push_back(*layout.forecast);
    for (const auto& [cost, column] : layout.forecasts) columns.push_back(column);
    list_columns("forecast",
                 layout.forecasts_are_features ? "your forecast, as a baseline and as features"
                                               : "your forecast, as a baseline",
                 columns);
  }
  if (const std::vector<std::string> names = DatesAsNumbers(data); !names.empty()) {
    notes.Warn("dates-as-numbers",
               "these features are read as numbers; if they are dates, write them as 2026-03-01: " +
                   ListSome(names));
  }
  return notes;
}

}  // namespace solvent
