#include "trainer/tasks/export_artifacts.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "common/milp.h"
#include "common/quadratic.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {
namespace {

bool IsSlackOfRow(std::string_view variable, std::string_view row) {
  return variable.starts_with("~r_") || (variable.starts_with("Rg") && variable.substr(2) == row);
}

}  // namespace

v1::Milp WithoutExportArtifacts(v1::Milp milp) {
  milp = WithoutPyomoConstant(std::move(milp));
  std::vector<int> rows_of_variable(VariableCount(milp));
  for (const int column : milp.matrix().columns()) ++rows_of_variable[column];
  // A variable with a quadratic term is no artifact, so it counts as if it were in two more rows.
  ForEachProduct(milp, [&](int i, int j, double) {
    rows_of_variable[i] += 2;
    rows_of_variable[j] += 2;
  });
  std::vector<bool> keeps(VariableCount(milp), true);
  int kept = VariableCount(milp);
  const auto drop = [&](int j) {
    keeps[j] = false;
    --kept;
  };
  for (int j = 0; j < VariableCount(milp) && kept > 1; ++j) {
    if (VariableName(milp, j) != "Constant" || rows_of_variable[j] > 0 ||
        milp.variable_lower(j) != 1 || milp.variable_upper(j) != 1) {
      continue;
    }
    milp.set_objective_constant(milp.objective_constant() + milp.objective(j));
    drop(j);
  }
  for (int row = 0; row < milp.row_names_size(); ++row) {
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      const double side = milp.row_lower(row);
      if (side != milp.row_upper(row) || rows_of_variable[j] != 1 || std::abs(value) != 1 ||
          milp.objective(j) != 0 || milp.integer(j) || kept == 1 ||
          !IsSlackOfRow(milp.variable_names(j), milp.row_names(row))) {
        return;
      }
      milp.set_row_lower(
          row, side - value * (value > 0 ? milp.variable_upper(j) : milp.variable_lower(j)));
      milp.set_row_upper(
          row, side - value * (value > 0 ? milp.variable_lower(j) : milp.variable_upper(j)));
      drop(j);
    });
  }
  if (kept == VariableCount(milp)) return milp;
  return Restrict(milp, keeps, std::vector<bool>(RowCount(milp), true));
}

}  // namespace solvent
