#include "trainer/problems/user_tasks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "common/milp.h"

namespace solvent {

std::vector<std::string> AllVariableNames(const std::vector<NamedProgram>& programs) {
  std::set<std::string> names;
  for (const NamedProgram& program : programs) {
    for (int j = 0; j < VariableCount(program.milp); ++j)
      names.insert(VariableName(program.milp, j));
  }
  return {names.begin(), names.end()};
}

TaskFamily FamilyOfPrograms(std::vector<NamedProgram> programs,
                            std::vector<std::string> cost_names) {
  TaskFamily family{.cost_names = std::move(cost_names)};
  const std::vector<std::string>& costs = family.cost_names;
  for (NamedProgram& program : programs) {
    v1::Task task;
    v1::Milp& milp = *task.mutable_milp() = std::move(program.milp);
    task.mutable_cost_map()->set_cost_count(static_cast<int>(costs.size()));
    for (int j = 0; j < VariableCount(milp); ++j) {
      const auto cost = std::ranges::equal_range(costs, VariableName(milp, j));
      std::vector<Term> row;
      if (!cost.empty()) {
        row.push_back({static_cast<int>(cost.begin() - costs.begin()), 1});
        milp.set_objective(j, 0);
      }
      AppendRow(row, *task.mutable_cost_map()->mutable_multipliers());
    }
    family.listed.push_back({std::move(program.name), Share(std::move(task))});
  }
  return family;
}

}  // namespace solvent
