#include "trainer/samples/uncertainty.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/str_join.h"
#include "common/cost_map.h"
#include "common/status_macros.h"
#include "trainer/tasks/near_names.h"
#include "trainer/tasks/scenarios/scenario_program.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {
namespace {

using Origin = Uncertainty::Origin;

absl::Status CheckEntries(const std::vector<Origin>& origins,
                          const std::vector<std::string>& entries, bool needs_all) {
  std::vector<std::string> lacking;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (std::ranges::none_of(origins,
                             [&](const Origin& one) { return one.stages.places[i].has_value(); }))
      lacking.push_back(entries[i]);
  }
  if (lacking.empty() || (!needs_all && lacking.size() < entries.size())) return absl::OkStatus();
  const auto& [name, task] = origins.front().listed;
  return BadInput("column ", Quote(lacking[0]), ": ", name, " has ",
                  EntryFinder(task->milp()).Lacks(*Entry::Parse(lacking[0])));
}

absl::Status CheckPatterns(std::string_view field, const std::vector<Origin>& origins,
                           const std::vector<std::string>& patterns, bool needs_all) {
  std::vector<std::string> idle = patterns;
  for (size_t i = 0; i < origins.size() && !idle.empty(); ++i) {
    const EntryFinder finder(origins[i].listed.task->milp());
    std::erase_if(idle, [&](const std::string& pattern) {
      return !finder.variables().FindAll(pattern).value_or(std::vector<int>()).empty();
    });
  }
  if (idle.empty() || (!needs_all && idle.size() < patterns.size())) return absl::OkStatus();
  const auto& [name, task] = origins.front().listed;
  return BadInput(
      field, ": ", Quote(idle[0]), " matches no variable of ", name, "; the nearest are ",
      absl::StrJoin(NearNames(idle[0], EntryFinder(task->milp()).variables().names()), ", "));
}

absl::Status CheckTrueEntries(const ProblemData& problem) {
  const Dataset& data = problem.data;
  const int first = data.cost_count() - problem.uncertainty->entry_count();
  for (int sample = 0; sample < data.sample_count(); ++sample) {
    const Case where{sample, problem.tasks->OriginOf(sample).task};
    const Stages& stages = StagesOf(problem, where);
    for (int k = first; k < data.cost_count(); ++k) {
      const std::optional<Place>& place = stages.places[k - first];
      const double magnitude = std::abs(data.Costs(sample)[k]);
      if (!place || (place->Takes(magnitude) && place->Takes(-magnitude))) continue;
      return BadInput(data.Describe(sample), ", column ", Quote(data.cost_names[k]), ": ",
                      data.Costs(sample)[k], " is too large in magnitude to predict");
    }
  }
  return absl::OkStatus();
}

void NoteStages(const Origin& base, bool has_entries, Diagnostics& notes) {
  const v1::Milp& milp = base.listed.task->milp();
  std::vector<std::string> names;
  names.reserve(base.stages.recourse.size());
  for (const int j : base.stages.recourse) names.push_back(VariableName(milp, j));
  if (!names.empty()) {
    notes.Note("recourse",
               "these variables are decided once the truth is known: " + ListSome(names),
               "recourse");
  } else if (has_entries) {
    notes.Warn("no-recourse",
               "no variable is decided once the truth is known, so nothing can repair a wrong "
               "forecast; name any that are in `recourse`",
               "recourse");
  }
}

// A variable that two levels name is held to the higher.
absl::Status FindServed(std::span<const Aims::Service> service, const v1::Milp& milp,
                        Stages& stages) {
  const EntryFinder finder(milp);
  std::map<int, int> levels;
  for (int level = 0; level < service.size(); ++level) {
    SOLVENT_ASSIGN_OR_RETURN(
        const std::vector<int> variables,
        Within("`service`", finder.variables().FindAll(service[level].variables)));
    for (const int j : variables) {
      int& own = levels.try_emplace(j, level).first->second;
      if (service[level].level > service[own].level) own = level;
    }
  }
  for (const auto& [j, level] : levels) {
    std::string name = VariableName(milp, j);
    if (!stages.is_recourse[j]) {
      return BadInput("`service` names ", Quote(name), ", which is decided in advance; if it is ",
                      "decided once the truth is known, name it in `recourse` too");
    }
    if (milp.variable_lower(j) != 0)
      return BadInput("`service` names ", Quote(name), ", which needs a lower bound of 0");
    stages.served.push_back({j, level, std::move(name)});
  }
  return absl::OkStatus();
}

// The entry of a series that has not started, or has ended, is zero.
std::vector<double> WithoutAbsentSeries(const Dataset& data, int sample, Doubles predicted) {
  std::vector<double> costs(predicted.begin(), predicted.end());
  for (int k = 0; k < data.cost_count() && !data.bound_columns.empty(); ++k) {
    if (!data.Has(sample, k)) costs[k] = 0;
  }
  return costs;
}

Program ProgramUnder(const ProblemData& problem, const Case& where,
                     std::span<const Doubles> scenarios) {
  if (!HasUncertainEntries(problem))
    return {where.task, DecisionObjectiveFor(where.task->task(), scenarios.front())};
  return ScenarioProgram(BareTaskOf(problem, where), StagesOf(problem, where), scenarios);
}

}  // namespace

Uncertainty::Uncertainty(std::vector<Origin> origins) : origins_(std::move(origins)) {
  for (int i = 0; i < origins_.size(); ++i) index_of_task_[origins_[i].listed.task.get()] = i;
}

const Origin& Uncertainty::OriginOf(const TaskSource& tasks, const Case& where) const {
  const auto listed = index_of_task_.find(where.task.get());
  if (listed != index_of_task_.end()) return origins_[listed->second];
  return origins_[index_of_task_.at(tasks.OriginOf(where.sample).task.get())];
}

absl::Status FindUncertainty(const std::vector<std::string>& recourse_patterns, bool is_new,
                             ProblemData& problem) {
  const auto& stored = problem.data.schema.uncertain_entries();
  const std::vector<std::string> entries(stored.begin(), stored.end());
  if (entries.empty() && recourse_patterns.empty()) return absl::OkStatus();
  if (problem.data.holds_decisions)
    return BadInput(
        "`recourse` and `uncertain_columns` need a table of what came true, not of decisions");
  std::vector<Origin> origins;
  for (const NamedTask& listed : problem.tasks->listed()) {
    SOLVENT_ASSIGN_OR_RETURN(
        Stages stages,
        Within(listed.name, FindStages(listed.task->milp(), entries, recourse_patterns)));
    if (stages.recourse.size() == stages.is_recourse.size())
      return BadInput("`recourse` matches every variable of ", listed.name,
                      ", which leaves nothing to decide in advance");
    SOLVENT_RETURN_IF_ERROR(
        Within(listed.name, FindServed(problem.aims.service, listed.task->milp(), stages)));
    origins.push_back({listed, WithoutNames(listed.task->task()), std::move(stages)});
  }
  SOLVENT_RETURN_IF_ERROR(CheckEntries(origins, entries, is_new));
  SOLVENT_RETURN_IF_ERROR(CheckPatterns("`recourse`", origins, recourse_patterns, is_new));
  std::vector<std::string> served;
  served.reserve(problem.aims.service.size());
  for (const Aims::Service& service : problem.aims.service) served.push_back(service.variables);
  SOLVENT_RETURN_IF_ERROR(CheckPatterns("`service`", origins, served, is_new));
  if (is_new) NoteStages(origins.front(), !entries.empty(), problem.notes);
  problem.uncertainty = std::make_shared<const Uncertainty>(std::move(origins));
  return CheckTrueEntries(problem);
}

const Stages& StagesOf(const ProblemData& problem, const Case& where) {
  return problem.uncertainty->OriginOf(*problem.tasks, where).stages;
}

const v1::Task& BareTaskOf(const ProblemData& problem, const Case& where) {
  if (problem.uncertainty == nullptr) return where.task->task();
  const Origin& origin = problem.uncertainty->OriginOf(*problem.tasks, where);
  // Most tasks that are not listed ones have no names.
  return where.task == origin.listed.task ? origin.bare : where.task->task();
}

std::vector<double> AsKnown(const Dataset& data, int sample, Doubles predicted) {
  std::vector<double> costs = WithoutAbsentSeries(data, sample, predicted);
  for (size_t k = 0; k < data.cost_names.size() && !data.certain.empty(); ++k) {
    if (data.Has(sample, k) && data.IsCertain(sample, k))
      costs[k] = data.certain[sample * data.cost_names.size() + k];
  }
  return costs;
}

Program TrueProgram(const ProblemData& problem, const Case& where) {
  const Doubles costs = problem.data.Costs(where.sample);
  if (!HasUncertainEntries(problem)) return {where.task, ObjectiveFor(where.task->task(), costs)};
  return TrueProgram(BareTaskOf(problem, where), StagesOf(problem, where), costs);
}

Program ProgramToDecide(const ProblemData& problem, const Case& where,
                        std::span<const Doubles> scenarios) {
  if (!HasUncertainEntries(problem) && problem.data.certain.empty())
    return ProgramUnder(problem, where, scenarios);
  std::vector<std::vector<double>> known;
  known.reserve(scenarios.size());
  for (const Doubles costs : scenarios) known.push_back(AsKnown(problem.data, where.sample, costs));
  return ProgramUnder(problem, where, std::vector<Doubles>(known.begin(), known.end()));
}

Program ProgramOfLaterPeriod(const ProblemData& problem, const Case& where, Doubles predicted) {
  const std::vector<double> costs = WithoutAbsentSeries(problem.data, where.sample, predicted);
  return ProgramUnder(problem, where, std::vector<Doubles>{costs});
}

}  // namespace solvent
