#include "trainer/tasks/conflict.h"

#include <optional>
#include <utility>
#include <vector>

#include "Highs.h"
#include "absl/strings/str_cat.h"
#include "trainer/tasks/recourse_program.h"

namespace solvent {
namespace {

// Lets every row be missed at a price, and returns the one that is then missed by most.
std::optional<int> MostMissedRow(const v1::Milp& milp, const Stages& stages, Doubles decision) {
  constexpr double kPriceOfKnownRows = 1000;
  const int variables = VariableCount(milp);
  HighsLp lp;
  for (int j = 0; j < variables; ++j) {
    const bool is_fixed = !decision.empty() && !stages.is_recourse[j];
    lp.col_lower_.push_back(is_fixed ? decision[j] : milp.variable_lower(j));
    lp.col_upper_.push_back(is_fixed ? decision[j] : milp.variable_upper(j));
    lp.integrality_.push_back(milp.integer(j) && !is_fixed ? HighsVarType::kInteger
                                                           : HighsVarType::kContinuous);
  }
  lp.col_cost_.resize(variables);
  HighsSparseMatrix& matrix = lp.a_matrix_;
  matrix.format_ = MatrixFormat::kRowwise;
  const auto add_entry = [&](int column, double value) {
    matrix.index_.push_back(column);
    matrix.value_.push_back(value);
  };
  for (int row = 0; row < RowCount(milp); ++row) {
    if (milp.row_lower(row) > milp.row_upper(row)) return row;
    ForEachEntry(milp.matrix(), row, add_entry);
    for (const double direction : {1.0, -1.0}) {
      add_entry(static_cast<int>(lp.col_cost_.size()), direction);
      lp.col_cost_.push_back(stages.is_uncertain_row[row] ? 1 : kPriceOfKnownRows);
      lp.col_lower_.push_back(0);
      lp.col_upper_.push_back(kHighsInf);
      lp.integrality_.push_back(HighsVarType::kContinuous);
    }
    matrix.start_.push_back(static_cast<int>(matrix.index_.size()));
  }
  lp.num_col_ = matrix.num_col_ = static_cast<int>(lp.col_cost_.size());
  lp.num_row_ = matrix.num_row_ = RowCount(milp);
  lp.row_lower_.assign(milp.row_lower().begin(), milp.row_lower().end());
  lp.row_upper_.assign(milp.row_upper().begin(), milp.row_upper().end());

  Highs highs;
  highs.setOptionValue("output_flag", false);
  highs.setOptionValue("threads", 1);
  highs.setOptionValue("time_limit", 3.0);
  highs.passModel(std::move(lp));
  highs.run();
  if (highs.getModelStatus() != HighsModelStatus::kOptimal) return std::nullopt;
  const Doubles misses = Doubles(highs.getSolution().col_value).subspan(variables);
  std::optional<int> worst;
  double most = 0;
  for (int i = 0; i < misses.size(); ++i) {
    if (misses[i] <= most) continue;
    most = misses[i];
    worst = i / 2;
  }
  return worst;
}

}  // namespace

std::string NameConflict(const v1::Milp& milp, const v1::Milp& named, const Stages& stages,
                         Doubles decision) {
  std::optional<int> variable;
  if (!decision.empty()) variable = BrokenBound(milp, stages, decision);
  for (int j = 0; j < VariableCount(milp) && !variable; ++j) {
    if (milp.variable_lower(j) > milp.variable_upper(j)) variable = j;
  }
  if (variable) return "the bounds of " + Quote(VariableName(named, *variable));
  const std::optional<int> row = MostMissedRow(milp, stages, decision);
  if (!row) return "its constraints";
  return *row < named.row_names_size() ? "row " + Quote(PlainRowName(named.row_names(*row)))
                                       : absl::StrCat("row ", *row + 1);
}

}  // namespace solvent
