#include "trainer/models/model_migration.h"

#include <string>
#include <vector>

#include "common/milp.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

void AddSchemaVariable(const std::string& name, std::span<const Term> terms,
                       v1::TableSchema& schema) {
  schema.add_variables(name);
  schema.add_spellings(name);
  AppendRow(terms, *schema.mutable_multipliers());
}

// The variables are those of the base task. Without a cost map, a cost that the base task does not
// use stands for a variable of another task.
void DeriveVariables(const v1::StoredModel& model, v1::TableSchema& schema) {
  const v1::Task& task = model.base_task();
  schema.clear_spellings();
  schema.clear_multipliers();
  std::vector<bool> used(model.cost_names_size());
  for (int j = 0; j < VariableCount(task.milp()); ++j) {
    const std::string name = VariableName(task.milp(), j);
    std::vector<Term> terms;
    ForEachEntry(task.cost_map().multipliers(), j, [&](int cost, double value) {
      terms.push_back({cost, value});
      used[cost] = true;
      if (value != 1 || FoldName(model.cost_names(cost)) != FoldName(name))
        schema.set_has_cost_map(true);
    });
    AddSchemaVariable(name, terms, schema);
  }
  for (int cost = 0; cost < used.size() && !schema.has_cost_map(); ++cost) {
    const Term own{cost, 1};
    if (!used[cost]) AddSchemaVariable(model.cost_names(cost), {&own, 1}, schema);
  }
}

}  // namespace

void CompleteSchema(v1::StoredModel& model) {
  v1::TableSchema& schema = *model.mutable_schema();
  if (schema.columns().empty() && schema.options().lags().empty()) {
    for (const std::string& name : model.feature_names()) schema.add_columns()->set_name(name);
  }
  if (schema.variables().empty()) DeriveVariables(model, schema);
}

}  // namespace solvent
