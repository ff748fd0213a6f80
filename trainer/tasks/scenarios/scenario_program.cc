#include "trainer/tasks/scenarios/scenario_program.h"

#include <algorithm>
#include <utility>

#include "common/quadratic.h"
#include "trainer/tasks/scenarios/recourse_blocks.h"

namespace solvent {
namespace {

void AddScenario(const Program& scenario, const Stages& stages, double chance, v1::Milp& all,
                 std::vector<double>& objective) {
  const v1::Milp& milp = scenario.task->milp();
  std::vector<int> columns(VariableCount(milp));
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (stages.is_recourse[j]) {
      columns[j] =
          AddVariable(milp.variable_lower(j), milp.variable_upper(j), milp.integer(j), 0, all);
      objective.push_back(scenario.objective[j]);
      continue;
    }
    columns[j] = j;
    objective[j] += scenario.objective[j];
    all.set_variable_lower(j, std::max(all.variable_lower(j), milp.variable_lower(j)));
    all.set_variable_upper(j, std::min(all.variable_upper(j), milp.variable_upper(j)));
  }
  ForEachProduct(milp, [&](int i, int j, double value) {
    if (stages.is_recourse[i] || stages.is_recourse[j])
      AddProduct(columns[i], columns[j], chance * value, all);
  });
  std::vector<Term> terms;
  for (int row = 0; row < RowCount(milp); ++row) {
    if (!DependsOnOutcome(milp, stages, row)) continue;
    terms.clear();
    ForEachEntry(milp.matrix(), row,
                 [&](int j, double value) { terms.push_back({columns[j], value}); });
    std::ranges::sort(terms, {}, &Term::column);
    AddConstraint(milp.row_lower(row), terms, milp.row_upper(row), all);
  }
}

}  // namespace

Program ScenarioProgram(const v1::Task& task, const Stages& stages,
                        std::span<const Doubles> scenarios) {
  const size_t count = scenarios.size();
  Program first = PredictedProgram(task, stages, scenarios[0]);
  if (count == 1) return first;
  v1::Task all;
  v1::Milp& milp = *all.mutable_milp() = first.task->milp();
  milp.clear_variable_names();
  milp.clear_row_names();
  std::vector<double> objective = std::move(first.objective);
  const double chance = 1 / static_cast<double>(count);
  milp.clear_quadratic();
  ForEachProduct(task.milp(), [&](int i, int j, double value) {
    AddProduct(i, j, stages.is_recourse[i] || stages.is_recourse[j] ? chance * value : value, milp);
  });
  for (size_t s = 1; s < count; ++s) {
    AddScenario(PredictedProgram(task, stages, scenarios[s]), stages, chance, milp, objective);
  }
  for (double& coefficient : objective) coefficient /= static_cast<double>(count);
  return {Share(std::move(all)), std::move(objective)};
}

std::vector<double> MeanOverScenarios(const Stages& stages, Doubles point) {
  const Doubles first = point.first(stages.is_recourse.size());
  const Doubles copies = point.subspan(first.size());
  std::vector<double> mean(first.begin(), first.end());
  if (copies.empty()) return mean;
  const size_t width = stages.recourse.size();
  for (size_t i = 0; i < copies.size(); ++i) mean[stages.recourse[i % width]] += copies[i];
  const size_t count = 1 + copies.size() / width;
  for (const int j : stages.recourse) mean[j] /= static_cast<double>(count);
  return mean;
}

ScenarioSize SizeOfScenario(const v1::Milp& milp, const Stages& stages) {
  ScenarioSize size{.numbers = std::ssize(stages.recourse)};
  for (const int j : stages.recourse) size.integers += milp.integer(j) ? 1 : 0;
  ForEachProduct(milp, [&](int i, int j, double) {
    size.numbers += stages.is_recourse[i] || stages.is_recourse[j] ? 1 : 0;
  });
  for (int row = 0; row < RowCount(milp); ++row) {
    if (DependsOnOutcome(milp, stages, row))
      size.numbers += 1 + milp.matrix().row_starts(row + 1) - milp.matrix().row_starts(row);
  }
  return size;
}

}  // namespace solvent
