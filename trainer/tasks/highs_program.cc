#include "trainer/tasks/highs_program.h"

#include <utility>

#include "Highs.h"
#include "absl/time/clock.h"
#include "common/child_process.h"
#include "common/milp.h"

namespace solvent {

void PassConstraints(const v1::Milp& milp, Highs& highs) {
  HighsLp lp;
  lp.num_col_ = lp.a_matrix_.num_col_ = VariableCount(milp);
  lp.num_row_ = lp.a_matrix_.num_row_ = RowCount(milp);
  lp.col_cost_.resize(lp.num_col_);
  lp.col_lower_.assign(milp.variable_lower().begin(), milp.variable_lower().end());
  lp.col_upper_.assign(milp.variable_upper().begin(), milp.variable_upper().end());
  lp.row_lower_.assign(milp.row_lower().begin(), milp.row_lower().end());
  lp.row_upper_.assign(milp.row_upper().begin(), milp.row_upper().end());
  const v1::SparseMatrix& matrix = milp.matrix();
  lp.a_matrix_.format_ = MatrixFormat::kRowwise;
  if (RowCount(milp) > 0)
    lp.a_matrix_.start_.assign(matrix.row_starts().begin(), matrix.row_starts().end());
  lp.a_matrix_.index_.assign(matrix.columns().begin(), matrix.columns().end());
  lp.a_matrix_.value_.assign(matrix.values().begin(), matrix.values().end());
  highs.setOptionValue("output_flag", false);
  highs.setOptionValue("threads", 1);
  highs.passModel(std::move(lp));
}

bool FoundInfeasible(const Highs& highs) {
  return highs.getModelStatus() == HighsModelStatus::kInfeasible ||
         highs.getModelStatus() == HighsModelStatus::kUnboundedOrInfeasible;
}

std::optional<int> RunUntil(absl::Time deadline, Highs& highs,
                            absl::FunctionRef<std::optional<int>()> read) {
  const SharedMemory memory(sizeof(std::optional<int>));
  std::optional<int>& result = memory.As<std::optional<int>>().front();
  const auto work = [&] {
    highs.run();
    result = read();
  };
  return RunInChild([&] { return absl::Now() >= deadline; }, work) ? result : std::nullopt;
}

}  // namespace solvent
