#include "trainer/kinds/cost/stored_inputs.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "common/validation.h"
#include "trainer/samples/feature_encoder.h"
#include "trainer/samples/time/lags.h"
#include "trainer/samples/value_ranges.h"
#include "trainer/tasks/names.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

std::vector<Term> RowOf(const v1::SparseMatrix& matrix, int row) {
  std::vector<Term> terms;
  ForEachEntry(matrix, row, [&](int cost, double value) { terms.push_back({cost, value}); });
  return terms;
}

// Checks a matrix as that of a cost map.
absl::Status CheckMatrixByCost(const v1::SparseMatrix& matrix, int rows, int cost_count) {
  v1::Task task;
  for (int j = 0; j < rows; ++j) AddVariable(0, 0, false, 0, *task.mutable_milp());
  task.mutable_cost_map()->set_cost_count(cost_count);
  *task.mutable_cost_map()->mutable_multipliers() = matrix;
  return ValidateTask(task);
}

absl::Status CheckVariables(const v1::TableSchema& schema, int cost_count) {
  if (schema.spellings_size() != schema.variables_size())
    return BadInput("it does not spell each variable");
  return CheckMatrixByCost(schema.multipliers(), schema.variables_size(), cost_count);
}

bool IsFiniteNumber(double number) { return std::isfinite(number); }

bool IsValidColumn(const v1::FeatureColumn& column) {
  if (!column.has_effects()) return ColumnKind_IsValid(column.kind());
  const v1::LabelEffects& effects = column.effects();
  const bool is_dated = column.weekday() || column.time_of_year() || column.time_of_day();
  return column.kind() == v1::COLUMN_KIND_CATEGORY && !is_dated &&
         (effects.on_all_costs().empty() || effects.on_all_costs_size() == effects.labels_size()) &&
         std::ranges::all_of(effects.on_all_costs(), IsFiniteNumber) &&
         CheckMatrixByCost(effects.by_cost(), effects.labels_size(), effects.costs_size()).ok();
}

}  // namespace

absl::StatusOr<v1::TableSchema> ColumnsOf(const v1::Inputs& inputs) {
  v1::TableSchema schema;
  *schema.mutable_columns() = inputs.schema().columns();
  *schema.mutable_fills() = inputs.schema().fills();
  schema.set_ignores_time_units(inputs.schema().ignores_time_units());
  *schema.mutable_options() = inputs.schema().options();
  *schema.mutable_uncertain_entries() = inputs.schema().uncertain_entries();
  *schema.mutable_task_columns() = inputs.schema().task_columns();
  const auto is_entry = [](const std::string& name) { return Entry::Parse(name).has_value(); };
  const int costs = inputs.cost_names_size() - schema.uncertain_entries_size();
  if (costs < 0 ||
      !std::all_of(inputs.cost_names().begin() + costs, inputs.cost_names().end(), is_entry)) {
    return BadInput("the model's schema does not describe its uncertain entries");
  }
  schema.set_date_column(inputs.schema().date_column());
  CopyFittedLags(inputs.schema(), schema);
  *schema.mutable_cost_ranges() = inputs.schema().cost_ranges();
  *schema.mutable_earlier_columns() = inputs.schema().earlier_columns();
  const std::vector<std::string> names = FeatureNames(schema);
  const auto is_in_table = [&](const v1::EarlierColumn& column) {
    return column.feature() >= 0 && column.feature() < names.size() && column.cost() >= 0;
  };
  if (!std::ranges::all_of(schema.cost_ranges(), IsValidRange) ||
      !std::ranges::all_of(schema.earlier_columns(), is_in_table))
    return BadInput("the model's schema does not describe its costs' earlier values");
  const std::int64_t lags =
      LagFeatureCount(schema, inputs.cost_names_size(), inputs.features_per_cost());
  if (std::ranges::all_of(schema.columns(), IsValidColumn) && HasValidLags(schema) &&
      std::ranges::all_of(schema.fills(), IsFiniteNumber) &&
      std::ssize(names) + lags == inputs.feature_names_size() &&
      std::equal(names.begin(), names.end(), inputs.feature_names().begin()) &&
      (schema.fills().empty() || schema.fills_size() == inputs.feature_names_size())) {
    return schema;
  }
  return BadInput("the model's schema does not describe its features");
}

absl::StatusOr<Pricing> PricingOf(const v1::Inputs& inputs) {
  const v1::TableSchema& schema = inputs.schema();
  Pricing pricing{.costs = {inputs.cost_names().begin(), inputs.cost_names().end()},
                  .has_cost_map = schema.has_cost_map()};
  if (inputs.base_task().cost_map().has_floor())
    pricing.floor = inputs.base_task().cost_map().floor();
  SOLVENT_RETURN_IF_ERROR(
      Within("the model's schema", CheckVariables(schema, inputs.cost_names_size())));
  for (int j = 0; j < schema.variables_size(); ++j)
    pricing.variables.push_back(
        {schema.variables(j), schema.spellings(j), RowOf(schema.multipliers(), j)});
  return pricing;
}

v1::KnownCosts KnownCostsOf(const v1::StoredModel& model) {
  const v1::KnownCosts chosen = model.provenance().spec().cost_prediction().models().known_costs();
  if (chosen != v1::KNOWN_COSTS_UNSPECIFIED) return chosen;
  return model.has_forecast() ? v1::KNOWN_COSTS_AUTO : v1::KNOWN_COSTS_REPLACE;
}

absl::StatusOr<NamedProgram> BaseProgramOf(const v1::Inputs& inputs, const Pricing& pricing) {
  if (!inputs.has_base_task()) return BadInput("the model holds no task; give one with `models`");
  const std::string& name = inputs.schema().base_model();
  NamedProgram program{name.empty() ? "the base task" : name, inputs.base_task().milp()};
  absl::flat_hash_map<std::string_view, int> by_spelling;
  for (int i = 0; i < pricing.variables.size(); ++i)
    by_spelling.emplace(pricing.variables[i].spelling, i);
  for (int j = 0; j < VariableCount(program.milp); ++j) {
    const auto found = by_spelling.find(VariableName(program.milp, j));
    if (found == by_spelling.end())
      return BadInput("the model's schema does not describe its task");
    program.variables.push_back(found->second);
  }
  return program;
}

}  // namespace solvent
