#include "trainer/tasks/user_tasks.h"

#include <algorithm>
#include <utility>

#include "common/quadratic.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

constexpr int kNone = -1;

// Exact names come first, so that a file may have both x and X.
absl::Status MatchProgram(const NameIndex& known, NamedProgram& program, Pricing& pricing) {
  const v1::Milp& milp = program.milp;
  program.variables.assign(VariableCount(milp), kNone);
  std::vector<int> taken_by(known.names().size(), kNone);
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (const std::optional<int> same = known.FindExactly(VariableName(milp, j))) {
      program.variables[j] = *same;
      taken_by[*same] = j;
    }
  }
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (program.variables[j] != kNone) continue;
    const std::string name = VariableName(milp, j);
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> alike, known.Find(name));
    if (alike && taken_by[*alike] == kNone) {
      program.variables[j] = *alike;
      taken_by[*alike] = j;
    } else if (alike && VariableName(milp, taken_by[*alike]) != known.names()[*alike]) {
      return BadInput("variables ", Quote(VariableName(milp, taken_by[*alike])), " and ",
                      Quote(name), " could both be ", Quote(known.names()[*alike]),
                      " of an earlier model; rename one");
    } else {
      program.variables[j] = static_cast<int>(pricing.variables.size());
      pricing.variables.push_back({name});
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> Pricing::VariableNames() const {
  std::vector<std::string> names;
  names.reserve(variables.size());
  for (const Variable& variable : variables) names.push_back(variable.name);
  return names;
}

void Pricing::AddOwnCosts() {
  std::vector<Variable*> unpriced;
  for (Variable& variable : variables) {
    if (variable.terms.empty()) unpriced.push_back(&variable);
  }
  std::ranges::sort(unpriced, {}, [](const Variable* one) {
    return std::pair(WithoutExportNumber(one->name), std::string_view(one->name));
  });
  for (Variable* variable : unpriced) {
    variable->terms = {{static_cast<int>(costs.size()), 1}};
    costs.push_back(variable->name);
  }
}

void Pricing::KeepCosts(std::span<const int> kept, std::vector<std::string> names) {
  std::vector<int> new_index(costs.size(), kNone);
  for (int i = 0; i < kept.size(); ++i) new_index[kept[i]] = i;
  costs = std::move(names);
  for (Variable& variable : variables) {
    for (Term& term : variable.terms) term.column = new_index[term.column];
    std::erase_if(variable.terms, [](const Term& term) { return term.column == kNone; });
    if (!has_cost_map && !variable.terms.empty())
      variable.spelling = costs[variable.terms[0].column];
  }
}

void Pricing::Store(v1::TableSchema& schema) const {
  schema.set_has_cost_map(has_cost_map);
  for (const Variable& variable : variables) {
    schema.add_variables(variable.name);
    schema.add_spellings(variable.spelling);
    AppendRow(variable.terms, *schema.mutable_multipliers());
  }
}

absl::Status MatchVariables(std::span<NamedProgram> programs, Pricing& pricing) {
  std::optional<NameIndex> known;
  for (NamedProgram& program : programs) {
    if (!known || known->names().size() != pricing.variables.size())
      known.emplace(pricing.VariableNames());
    SOLVENT_RETURN_IF_ERROR(Within(program.name, MatchProgram(*known, program, pricing)));
  }
  return absl::OkStatus();
}

std::vector<bool> CostsUsedBy(const NamedProgram& program, const Pricing& pricing) {
  std::vector<bool> used(pricing.costs.size());
  for (const int variable : program.variables) {
    for (const Term& term : pricing.variables[variable].terms) used[term.column] = true;
  }
  return used;
}

std::vector<NamedTask> TasksOfPrograms(std::vector<NamedProgram> programs, const Pricing& pricing) {
  std::vector<NamedTask> tasks;
  tasks.reserve(programs.size());
  for (NamedProgram& program : programs) {
    v1::Task task;
    v1::Milp& milp = *task.mutable_milp() = std::move(program.milp);
    v1::CostMap& map = *task.mutable_cost_map();
    map.set_cost_count(static_cast<int>(pricing.costs.size()));
    if (pricing.floor) map.set_floor(*pricing.floor);
    milp.clear_variable_names();
    for (int j = 0; j < VariableCount(milp); ++j) {
      const Pricing::Variable& variable = pricing.variables[program.variables[j]];
      milp.add_variable_names(variable.spelling);
      if (!variable.terms.empty() && !program.keeps_objective) milp.set_objective(j, 0);
      AppendRow(variable.terms, *map.mutable_multipliers());
    }
    tasks.push_back({std::move(program.name), Share(std::move(task))});
  }
  return tasks;
}

v1::Task WithoutNames(v1::Task task) {
  task.mutable_milp()->clear_variable_names();
  task.mutable_milp()->clear_row_names();
  return task;
}

v1::Milp Restrict(const v1::Milp& milp, const std::vector<bool>& keeps_variable,
                  const std::vector<bool>& keeps_row) {
  v1::Milp less;
  less.set_sense(milp.sense());
  less.set_objective_constant(milp.objective_constant());
  std::vector<int> new_index(VariableCount(milp), kNone);
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (!keeps_variable[j]) continue;
    new_index[j] = AddVariable(milp.variable_lower(j), milp.variable_upper(j), milp.integer(j),
                               milp.objective(j), less);
    if (!milp.variable_names().empty()) less.add_variable_names(milp.variable_names(j));
  }
  CopyProducts(milp, new_index, 1, less);
  if (milp.has_oracle()) *less.mutable_oracle() = milp.oracle();
  std::vector<Term> terms;
  for (int row = 0; row < RowCount(milp); ++row) {
    if (!keeps_row[row]) continue;
    terms.clear();
    ForEachEntry(milp.matrix(), row, [&](int column, double value) {
      if (keeps_variable[column]) terms.push_back({new_index[column], value});
    });
    AddConstraint(milp.row_lower(row), terms, milp.row_upper(row), less);
    if (!milp.row_names().empty()) less.add_row_names(milp.row_names(row));
  }
  return less;
}

v1::Milp WithoutPyomoConstant(v1::Milp milp) {
  const auto& names = milp.variable_names();
  const int one = static_cast<int>(std::ranges::find(names, "ONE_VAR_CONSTANT") - names.begin());
  if (one == names.size() || names.size() == 1 || milp.has_oracle()) return milp;
  milp.set_objective_constant(milp.objective_constant() + milp.objective(one));
  std::vector<bool> keeps_row(RowCount(milp), true);
  for (int row = 0; row < RowCount(milp); ++row) {
    keeps_row[row] = milp.row_names().empty() || milp.row_names(row) != "c_e_ONE_VAR_CONSTANT";
    ForEachEntry(milp.matrix(), row, [&](int column, double value) {
      if (column != one) return;
      milp.set_row_lower(row, milp.row_lower(row) - value);
      milp.set_row_upper(row, milp.row_upper(row) - value);
    });
  }
  std::vector<bool> keeps_variable(VariableCount(milp), true);
  keeps_variable[one] = false;
  return Restrict(milp, keeps_variable, keeps_row);
}

}  // namespace solvent
