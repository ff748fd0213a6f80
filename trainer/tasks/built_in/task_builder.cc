#include "trainer/tasks/built_in/task_builder.h"

#include <utility>

#include "common/validation.h"

namespace solvent {

v1::Normal MakeNormal(double mean, double stddev) {
  v1::Normal normal;
  normal.set_mean(mean);
  normal.set_stddev(stddev);
  return normal;
}

absl::Status CheckNormal(std::string_view field, const v1::Normal& normal) {
  SOLVENT_RETURN_IF_ERROR(CheckRange(absl::StrCat(field, ".mean"), normal.mean(), -1e9, 1e9));
  return CheckRange(absl::StrCat(field, ".stddev"), normal.stddev(), 0, 1e9);
}

absl::Status CheckUniform(std::string_view field, const v1::Uniform& uniform, double most) {
  SOLVENT_RETURN_IF_ERROR(CheckRange(absl::StrCat(field, ".low"), uniform.low(), 0, most));
  return CheckRange(absl::StrCat(field, ".high"), uniform.high(), uniform.low(), most);
}

std::vector<std::string> NumberedNames(std::string_view stem, int count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (int i = 0; i < count; ++i) names.push_back(absl::StrCat(stem, i));
  return names;
}

v1::Task NewTask(int costs, int variables, int nonzeros) {
  v1::Task task;
  task.mutable_cost_map()->set_cost_count(costs);
  v1::Milp& milp = *task.mutable_milp();
  v1::SparseMatrix& multipliers = *task.mutable_cost_map()->mutable_multipliers();
  for (auto* field : {milp.mutable_variable_lower(), milp.mutable_variable_upper(),
                      milp.mutable_objective(), multipliers.mutable_values()}) {
    field->Reserve(variables);
  }
  milp.mutable_integer()->Reserve(variables);
  multipliers.mutable_columns()->Reserve(variables);
  multipliers.mutable_row_starts()->Reserve(variables + 1);
  milp.mutable_matrix()->mutable_columns()->Reserve(nonzeros);
  milp.mutable_matrix()->mutable_values()->Reserve(nonzeros);
  return task;
}

int AddPricedVariable(double upper, bool integer, Term cost, v1::Task& task) {
  AppendRow({&cost, 1}, *task.mutable_cost_map()->mutable_multipliers());
  return AddVariable(0, upper, integer, 0, *task.mutable_milp());
}

int AddKnownVariable(double upper, bool integer, double objective, v1::Task& task) {
  AppendRow({}, *task.mutable_cost_map()->mutable_multipliers());
  return AddVariable(0, upper, integer, objective, *task.mutable_milp());
}

TaskFamily FamilyOf(v1::Task base, const std::vector<std::string>& variable_names,
                    std::vector<std::string> cost_names) {
  base.mutable_milp()->mutable_variable_names()->Assign(variable_names.begin(),
                                                        variable_names.end());
  return {.base = Share(std::move(base)), .cost_names = std::move(cost_names)};
}

}  // namespace solvent
