#include "trainer/tasks/feasibility.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "Highs.h"
#include "common/milp.h"

namespace solvent {

bool RelaxationIsInfeasible(const v1::Milp& milp) {
  HighsLp lp;
  std::vector<double> least;
  for (int j = 0; j < VariableCount(milp); ++j) {
    const double lower = milp.variable_lower(j);
    const double upper = milp.variable_upper(j);
    lp.col_lower_.push_back(milp.integer(j) ? std::ceil(lower - 1e-6) : lower);
    lp.col_upper_.push_back(milp.integer(j) ? std::floor(upper + 1e-6) : upper);
    if (lp.col_lower_[j] > lp.col_upper_[j]) return true;
    least.push_back(std::clamp(0.0, lp.col_lower_[j], lp.col_upper_[j]));
  }
  // Doing nothing is feasible in every packing problem, and costs no solve to check.
  if (IsFeasible(milp, least, /*relax=*/true)) return false;
  if (milp.matrix().values().empty()) return true;

  lp.num_col_ = lp.a_matrix_.num_col_ = VariableCount(milp);
  lp.num_row_ = lp.a_matrix_.num_row_ = RowCount(milp);
  lp.col_cost_.resize(lp.num_col_);
  lp.row_lower_.assign(milp.row_lower().begin(), milp.row_lower().end());
  lp.row_upper_.assign(milp.row_upper().begin(), milp.row_upper().end());
  const v1::SparseMatrix& matrix = milp.matrix();
  lp.a_matrix_.format_ = MatrixFormat::kRowwise;
  lp.a_matrix_.start_.assign(matrix.row_starts().begin(), matrix.row_starts().end());
  lp.a_matrix_.index_.assign(matrix.columns().begin(), matrix.columns().end());
  lp.a_matrix_.value_.assign(matrix.values().begin(), matrix.values().end());
  Highs highs;
  highs.setOptionValue("output_flag", false);
  highs.setOptionValue("threads", 1);
  highs.passModel(std::move(lp));
  highs.run();
  return highs.getModelStatus() == HighsModelStatus::kInfeasible ||
         highs.getModelStatus() == HighsModelStatus::kUnboundedOrInfeasible;
}

}  // namespace solvent
