#include "trainer/samples/own_tasks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "trainer/tasks/task_entries.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {
namespace {

// What an empty task takes in memory, in numbers.
constexpr int kValuesOfOverhead = 100;

// A listed task, with the places of the table's entries in it.
struct Source {
  v1::Task task;
  TaskPtr named;
  // For each entry: its place, if it has one, and the file's value.
  std::vector<std::optional<Place>> places;
  std::vector<double> values;
  // The tasks made so far, by the values of their entries and the variables that are held at zero.
  absl::flat_hash_map<std::pair<std::vector<double>, std::vector<int>>, TaskPtr> made;
};

absl::StatusOr<Source> MakeSource(const TaskPtr& task, const std::vector<EntryColumn>& entries) {
  const EntryFinder finder(task->milp());
  Source source{WithoutNames(task->task()), task};
  std::map<Place, std::string_view> names;
  for (const EntryColumn& column : entries) {
    const auto where = [&] { return absl::StrCat("column ", Quote(column.name)); };
    if (absl::StrContains(column.name, '*'))
      return BadInput(where(), ": a column sets one entry; only a long table's may end in ':*'");
    const Entry entry = *Entry::Parse(column.name);
    const absl::StatusOr<std::vector<Place>> found = finder.Find(entry);
    if (!found.ok()) return Within(where(), found.status());
    const std::vector<Place>& places = *found;
    source.places.push_back(places.empty() ? std::nullopt : std::optional(places[0]));
    source.values.push_back(places.empty() ? 0 : places[0].Get(task->milp()));
    if (places.empty() || names.emplace(places[0], column.name).second) continue;
    return BadInput("columns ", Quote(names[places[0]]), " and ", Quote(column.name),
                    " set the same entry");
  }
  source.made[{source.values, {}}] = task;
  return source;
}

// The values of the entries in a sample's task.
absl::StatusOr<std::vector<double>> ValuesOf(const TableSamples& samples, int sample,
                                             const Source& source, std::string_view model) {
  std::vector<double> values = source.values;
  for (int i = 0; i < values.size(); ++i) {
    const double value = samples.entries[i].values[sample];
    if (std::isnan(value)) continue;
    values[i] = value;
    if (source.places[i] && source.places[i]->Takes(value)) continue;
    const std::string where = absl::StrCat(samples.data.line_word, " ", samples.data.lines[sample],
                                           ", column ", Quote(samples.entries[i].name), ": ");
    if (source.places[i])
      return BadInput(where, value, " is too large in magnitude for this entry");
    return BadInput(
        where, model, " has ",
        EntryFinder(source.named->milp()).Lacks(*Entry::Parse(samples.entries[i].name)));
  }
  return values;
}

// Returns the variables whose cost is that of a series which has not started, or has ended.
std::vector<int> UnpricedVariables(const v1::Task& task, const Dataset& data, int sample) {
  std::vector<int> variables;
  if (data.bound_columns.empty() || data.absent.empty() || !data.CanScore(sample)) return variables;
  for (int j = 0; j < VariableCount(task.milp()); ++j) {
    bool is_unpriced = false;
    ForEachEntry(task.cost_map().multipliers(), j,
                 [&](int cost, double) { is_unpriced |= !data.Has(sample, cost); });
    if (is_unpriced) variables.push_back(j);
  }
  return variables;
}

bool HasUnpricedVariables(const std::vector<NamedTask>& listed, const Dataset& data) {
  for (int sample = 0; !data.bound_columns.empty() && sample < data.sample_count(); ++sample) {
    if (!UnpricedVariables(listed.front().task->task(), data, sample).empty()) return true;
  }
  return false;
}

// Notes the empty cells, and refuses a sample for one in a column that the schema has as full. Any
// other column that has none is then added to those.
void CheckEmptyTaskCells(const std::map<int, Source>& sources, const SampleTasks& own,
                         TableSamples& samples) {
  Dataset& data = samples.data;
  auto& full = *data.schema.mutable_full_task_columns();
  const NameIndex were_full({full.begin(), full.end()});
  std::map<std::string, bool> has_gaps;
  std::vector<std::string> columns;
  std::int64_t total = 0;
  for (int i = 0; i < samples.entries.size(); ++i) {
    const EntryColumn& entry = samples.entries[i];
    bool& source_has_gaps = has_gaps[entry.source];
    const bool was_full = were_full.Knows(entry.source);
    int count = 0;
    int first = 0;
    for (int sample = 0; sample < data.sample_count(); ++sample) {
      // A task that lacks the entry needs no value for it.
      if (!std::isnan(entry.values[sample]) || !sources.at(own.origins[sample]).places[i]) continue;
      const bool is_gap = entry.has_no_series.empty() || !entry.has_no_series[sample];
      source_has_gaps |= is_gap;
      if (is_gap && was_full) {
        data.remarks.push_back(
            {.sample = sample,
             .refuses = true,
             .text = absl::StrCat(Quote(entry.name),
                                  " is empty, as it never was in training, and "
                                  "the model file's number may not be today's")});
      } else if (++count == 1) {
        first = data.lines[sample];
      }
    }
    if (count == 0) continue;
    total += count;
    columns.push_back(
        absl::StrCat(entry.name, " (", count, ", from ", data.line_word, " ", first, ")"));
  }
  for (const auto& [source, has_some] : has_gaps) {
    if (!has_some && !were_full.Knows(source) && !KnownName(source)) *full.Add() = source;
  }
  if (total == 0) return;
  samples.notes.Note(
      "empty-task-cells",
      absl::StrCat(total, total == 1 ? " empty task cell keeps" : " empty task cells keep",
                   " the model file's number: ", ListSome(columns)));
}

void WarnOfRowNames(const TaskPtr& base, TableSamples& samples) {
  const EntryFinder finder(base->milp());
  std::vector<std::string> rows;
  std::vector<std::string> variables;
  for (const v1::FeatureColumn& column : samples.data.schema.columns()) {
    const auto sets_it = [&](const EntryColumn& entry) {
      return FoldName(entry.name) == "rhs_" + FoldName(column.name());
    };
    if (finder.HasRow(column.name()) && samples.data.bound_columns.empty() &&
        std::ranges::none_of(samples.entries, sets_it))
      rows.push_back(column.name());
    if (!samples.data.features_per_cost && finder.variables().Knows(column.name()))
      variables.push_back(column.name());
  }
  if (!rows.empty()) {
    samples.notes.Warn(
        "feature-named-after-row",
        absl::StrCat("these features are named after rows, but change no task: ", ListSome(rows),
                     "; to set a right-hand side, name the column rhs:", rows[0]));
  }
  if (!variables.empty()) {
    samples.notes.Warn("feature-named-after-variable",
                       "these columns are named after variables, but are features, not costs: " +
                           ListSome(variables));
  }
}

void WarnOfInfeasibleDecisions(const TaskPtr& base, const SampleTasks& own, TableSamples& samples) {
  const Dataset& data = samples.data;
  std::vector<int> infeasible;
  for (int sample = 0; sample < data.sample_count(); ++sample) {
    const SharedTask& task = *(own.tasks.empty() ? base : own.tasks[sample]);
    std::vector<double> point;
    for (const int cost : task.task().cost_map().multipliers().columns())
      point.push_back(data.Costs(sample)[cost]);
    if (!IsFeasible(task.milp(), point, /*relax=*/false)) infeasible.push_back(sample);
  }
  if (infeasible.empty()) return;
  samples.notes.Warn("infeasible-decisions",
                     absl::StrCat(infeasible.size(), " of ", data.sample_count(),
                                  " decisions break their task's constraints, first that of ",
                                  data.Describe(infeasible[0])));
}

}  // namespace

absl::StatusOr<SampleTasks> MakeOwnTasks(std::int64_t max_values,
                                         const std::vector<NamedTask>& listed,
                                         TableSamples& samples) {
  SampleTasks own;
  if (samples.models.empty() && samples.entries.empty() &&
      !HasUnpricedVariables(listed, samples.data)) {
    return own;
  }
  if (samples.models.empty() && listed.size() > 1) {
    if (samples.entries.empty()) {
      return BadInput("series that start or end change each sample's task, so with several model ",
                      "files a column 'model' must name each sample's");
    }
    return BadInput("column ", Quote(samples.entries[0].name), " sets an entry of each sample's ",
                    "task, so with several model files a column 'model' must name each sample's");
  }
  own.origins = samples.models;
  own.origins.resize(samples.data.sample_count());
  std::map<int, Source> sources;
  std::int64_t size = 0;
  for (int sample = 0; sample < samples.data.sample_count(); ++sample) {
    const int index = own.origins[sample];
    const auto& [name, origin] = listed[index];
    if (!sources.contains(index)) {
      SOLVENT_ASSIGN_OR_RETURN(sources[index], MakeSource(origin, samples.entries));
    }
    Source& source = sources[index];
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> values,
                             ValuesOf(samples, sample, source, name));
    const std::vector<int> unpriced = UnpricedVariables(source.task, samples.data, sample);
    TaskPtr& made = source.made[{values, unpriced}];
    if (made == nullptr) {
      v1::Task task = source.task;
      for (int i = 0; i < values.size(); ++i) {
        if (values[i] != source.values[i]) source.places[i]->Set(values[i], *task.mutable_milp());
      }
      for (const int j : unpriced) {
        task.mutable_milp()->set_variable_lower(j, 0);
        task.mutable_milp()->set_variable_upper(j, 0);
      }
      size += kValuesOfOverhead + std::ssize(values) +
              static_cast<std::int64_t>(task.ByteSizeLong() / sizeof(double));
      if (size > max_values) {
        return BadInput("the samples' own tasks pass the trainer's --max-data-values of ",
                        max_values);
      }
      made = Share(std::move(task));
    }
    own.tasks.push_back(made);
  }
  CheckEmptyTaskCells(sources, own, samples);
  return own;
}

void WarnOfSurprises(const TaskPtr& base, const SampleTasks& own, TableSamples& samples) {
  WarnOfRowNames(base, samples);
  if (samples.data.holds_decisions) WarnOfInfeasibleDecisions(base, own, samples);
}

}  // namespace solvent
