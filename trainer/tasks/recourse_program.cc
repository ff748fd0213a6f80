#include "trainer/tasks/recourse_program.h"

#include <cmath>
#include <utility>
#include <vector>

#include "common/quadratic.h"

namespace solvent {
namespace {

// The tolerance is that of IsFeasible.
bool IsWithin(double lower, double value, double upper, double magnitude) {
  const double slack = 1e-6 + 1e-9 * magnitude;
  return value >= lower - slack && value <= upper + slack;
}

}  // namespace

std::optional<int> BrokenBound(const v1::Milp& milp, const Stages& stages, Doubles decision) {
  for (const std::optional<Place>& place : stages.places) {
    if (!place || place->row >= 0 || stages.is_recourse[place->variable]) continue;
    const int j = place->variable;
    if (!IsWithin(milp.variable_lower(j), decision[j], milp.variable_upper(j), 0)) return j;
  }
  return std::nullopt;
}

std::optional<int> BrokenRow(const v1::Milp& milp, const Stages& stages, Doubles decision) {
  for (int row = 0; row < RowCount(milp); ++row) {
    if (!stages.is_uncertain_row[row]) continue;
    bool has_recourse = false;
    double activity = 0;
    double magnitude = 0;
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      has_recourse = has_recourse || stages.is_recourse[j];
      activity += value * decision[j];
      magnitude += std::abs(value * decision[j]);
    });
    if (!has_recourse && !IsWithin(milp.row_lower(row), activity, milp.row_upper(row), magnitude))
      return row;
  }
  return std::nullopt;
}

Program RecourseProgram(const Program& whole, const Stages& stages, Doubles decision) {
  const v1::Milp& milp = whole.task->milp();
  v1::Task task;
  v1::Milp& rest = *task.mutable_milp();
  rest.set_sense(milp.sense());
  std::vector<double> objective;
  objective.reserve(stages.recourse.size());
  std::vector<int> columns(VariableCount(milp), -1);
  for (const int j : stages.recourse) {
    columns[j] =
        AddVariable(milp.variable_lower(j), milp.variable_upper(j), milp.integer(j), 0, rest);
    objective.push_back(whole.objective[j]);
  }
  CopyProducts(milp, columns, 1, rest);
  ForEachProduct(milp, [&](int i, int j, double value) {
    if (stages.is_recourse[j]) std::swap(i, j);
    if (stages.is_recourse[i] && !stages.is_recourse[j])
      objective[columns[i]] += value * decision[j];
  });
  std::vector<Term> terms;
  for (int row = 0; row < RowCount(milp); ++row) {
    terms.clear();
    double committed = 0;
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      if (stages.is_recourse[j]) {
        terms.push_back({columns[j], value});
      } else {
        committed += value * decision[j];
      }
    });
    if (terms.empty()) continue;
    const auto less_committed = [&](double side) {
      return std::abs(side) >= kInfiniteBound ? side : side - committed;
    };
    AddConstraint(less_committed(milp.row_lower(row)), terms, less_committed(milp.row_upper(row)),
                  rest);
  }
  return {Share(std::move(task)), std::move(objective)};
}

std::vector<int> RecourseRows(const v1::Milp& milp, const Stages& stages) {
  std::vector<int> rows;
  for (int row = 0; row < RowCount(milp); ++row) {
    bool has_recourse = false;
    ForEachEntry(milp.matrix(), row, [&](int j, double) { has_recourse |= stages.is_recourse[j]; });
    if (has_recourse) rows.push_back(row);
  }
  return rows;
}

}  // namespace solvent
