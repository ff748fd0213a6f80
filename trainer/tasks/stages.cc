#include "trainer/tasks/stages.h"

#include <algorithm>
#include <map>
#include <utility>

#include "common/cost_map.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

void SetEntries(const Stages& stages, Doubles costs, v1::Milp& milp) {
  const Doubles values = costs.last(stages.places.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (const std::optional<Place>& place = stages.places[i]) place->Set(values[i], milp);
  }
}

// The least and the greatest value that a row takes within the variables' bounds.
std::pair<double, double> ReachOf(const v1::Milp& milp, int row) {
  double least = 0;
  double greatest = 0;
  ForEachEntry(milp.matrix(), row, [&](int j, double value) {
    if (value == 0) return;
    const double lower = milp.variable_lower(j);
    const double upper = milp.variable_upper(j);
    const double at_lower = value * (lower <= -kInfiniteBound ? -kInfinity : lower);
    const double at_upper = value * (upper >= kInfiniteBound ? kInfinity : upper);
    least += std::min(at_lower, at_upper);
    greatest += std::max(at_lower, at_upper);
  });
  return {least, greatest};
}

void MoveWithinReach(const Place& place, v1::Milp& milp) {
  using Field = Place::Field;
  double value = place.Get(milp);
  if (place.field == Field::kVariableLower) {
    value = std::min(value, milp.variable_upper(place.variable));
  } else if (place.field == Field::kVariableUpper) {
    value = std::max(value, milp.variable_lower(place.variable));
  } else if (place.variable < 0) {
    const auto [least, greatest] = ReachOf(milp, place.row);
    if (place.field != Field::kRowUpper) value = std::min(value, greatest);
    if (place.field != Field::kRowLower) value = std::max(value, least);
    if (place.field == Field::kRowLower) value = std::min(value, milp.row_upper(place.row));
    if (place.field == Field::kRowUpper) value = std::max(value, milp.row_lower(place.row));
  }
  place.Set(value, milp);
}

}  // namespace

Stages OneStage(const v1::Milp& milp) {
  return {.is_uncertain_row = std::vector<bool>(RowCount(milp)),
          .is_recourse = std::vector<bool>(VariableCount(milp))};
}

absl::StatusOr<Stages> FindStages(const v1::Milp& milp, std::span<const std::string> entries,
                                  std::span<const std::string> recourse_patterns) {
  const EntryFinder finder(milp);
  Stages stages = OneStage(milp);
  std::map<Place, std::string_view> names;
  for (const std::string& name : entries) {
    const std::optional<Entry> entry = Entry::Parse(name);
    if (!entry || name.find('*') != std::string::npos)
      return BadInput(Quote(name), " does not name one entry of a task");
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Place> places,
                             Within("column " + Quote(name), finder.Find(*entry)));
    stages.places.push_back(places.empty() ? std::nullopt : std::optional(places[0]));
    if (places.empty()) continue;
    if (!names.emplace(places[0], name).second) {
      return BadInput("columns ", Quote(names[places[0]]), " and ", Quote(name),
                      " set the same entry");
    }
    for (const int row : {places[0].row, places[0].twin_row}) {
      if (row >= 0) stages.is_uncertain_row[row] = true;
    }
  }
  for (const std::string& pattern : recourse_patterns) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> variables,
                             Within("`recourse`", finder.variables().FindAll(pattern)));
    for (const int variable : variables) stages.is_recourse[variable] = true;
  }
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (stages.is_recourse[j]) stages.recourse.push_back(j);
  }
  return stages;
}

Program TrueProgram(v1::Task task, const Stages& stages, Doubles costs) {
  SetEntries(stages, costs, *task.mutable_milp());
  std::vector<double> objective = ObjectiveFor(task, costs);
  return {Share(std::move(task)), std::move(objective)};
}

Program PredictedProgram(v1::Task task, const Stages& stages, Doubles predicted) {
  std::vector<double> objective = SetPredicted(stages, predicted, task);
  return {Share(std::move(task)), std::move(objective)};
}

std::vector<double> SetPredicted(const Stages& stages, Doubles predicted, v1::Task& task) {
  v1::Milp& milp = *task.mutable_milp();
  SetEntries(stages, predicted, milp);
  // A row's reach depends on the variables' bounds, so those go first.
  for (const bool in_rows : {false, true}) {
    for (const std::optional<Place>& place : stages.places) {
      if (place && (place->row >= 0) == in_rows) MoveWithinReach(*place, milp);
    }
  }
  return DecisionObjectiveFor(task, predicted);
}

}  // namespace solvent
