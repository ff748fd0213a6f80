#include "trainer/tasks/conflict.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "Highs.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "trainer/tasks/conflict_search.h"
#include "trainer/tasks/highs_program.h"
#include "trainer/tasks/recourse_program.h"

namespace solvent {
namespace {

// Lets every row be missed at a price, and returns the one that is then missed by most.
std::optional<int> MostMissedRow(const v1::Milp& milp, const Stages& stages, Doubles decision) {
  constexpr double kPriceOfKnownRows = 1000;
  const int variables = VariableCount(milp);
  HighsLp lp;
  for (int j = 0; j < variables; ++j) {
    const bool is_fixed = !stages.is_recourse[j];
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
  highs.passModel(std::move(lp));
  return RunUntil(absl::Now() + absl::Seconds(3), highs, [&]() -> std::optional<int> {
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
  });
}

std::string RowName(const v1::Milp& file, int row) {
  return row < file.row_names_size() ? "row " + Quote(PlainRowName(file.row_names(row)))
                                     : absl::StrCat("row ", row + 1);
}

// Says what a sample has changed in a row, by the names that task columns have.
std::vector<std::string> ChangesInRow(const v1::Milp& milp, const v1::Milp& file, int row) {
  std::vector<std::string> changes;
  if (row >= file.row_names_size()) return changes;
  const std::string_view name = PlainRowName(file.row_names(row));
  const double lower = milp.row_lower(row);
  const double upper = milp.row_upper(row);
  // Pyomo writes a range as two rows.
  const bool is_range = file.row_names(row).starts_with("r_") && name != file.row_names(row);
  const bool has_one_side =
      !is_range && (lower == upper || lower <= -kInfiniteBound || upper >= kInfiniteBound);
  if (lower != file.row_lower(row))
    changes.push_back(absl::StrCat(has_one_side ? "rhs:" : "lower:", name, " is ", lower));
  if (upper != file.row_upper(row) && (changes.empty() || !has_one_side))
    changes.push_back(absl::StrCat(has_one_side ? "rhs:" : "upper:", name, " is ", upper));
  const auto compare = [&](int j) {
    const Place place{Place::Field::kCoefficient, row, j};
    if (place.Get(milp) == place.Get(file)) return;
    changes.push_back(
        absl::StrCat("coef:", name, ":", VariableName(file, j), " is ", place.Get(milp)));
  };
  ForEachEntry(milp.matrix(), row, [&](int j, double) { compare(j); });
  ForEachEntry(file.matrix(), row, [&](int j, double) {
    if (Place{Place::Field::kCoefficient, row, j}.Get(milp) == 0) compare(j);
  });
  return changes;
}

// The parts of a conflict, of which those that a sample has changed are listed first.
class Parts {
 public:
  void Add(std::string part, std::span<const std::string> changes) {
    if (changes.empty()) {
      others_.push_back(std::move(part));
    } else {
      changed_.push_back(absl::StrCat(part, " (", ListSome(changes), ")"));
    }
  }

  std::string List() && {
    constexpr size_t kMostShown = 8;
    std::vector<std::string> all = std::move(changed_);
    all.insert(all.end(), others_.begin(), others_.end());
    if (all.size() > kMostShown + 1) {
      const size_t more = all.size() - kMostShown;
      all.resize(kMostShown);
      all.push_back(absl::StrCat(more, " more rows and bounds"));
    }
    if (all.size() == 1) return all[0];
    return absl::StrCat(absl::StrJoin(all.begin(), all.end() - 1, ", "), " and ", all.back());
  }

 private:
  std::vector<std::string> changed_;
  std::vector<std::string> others_;
};

}  // namespace

std::string DescribeConflict(const v1::Milp& milp, const v1::Milp& file) {
  const std::optional<Conflict> conflict = FindConflict(milp);
  if (!conflict || (conflict->rows.empty() && conflict->lower_bounds.empty()))
    return std::string(kUnnamedConflict);
  Parts parts;
  for (const int row : conflict->rows) parts.Add(RowName(file, row), ChangesInRow(milp, file, row));
  const auto add_bound = [&](std::string_view side, int j, double bound, double in_file) {
    const std::string name = VariableName(file, j);
    std::vector<std::string> changes;
    if (bound != in_file) changes.push_back(absl::StrCat("from ", side, ":", name));
    parts.Add(absl::StrCat("the ", side, " bound ", bound, " of ", Quote(name)), changes);
  };
  for (const int j : conflict->lower_bounds)
    add_bound("lower", j, milp.variable_lower(j), file.variable_lower(j));
  for (const int j : conflict->upper_bounds)
    add_bound("upper", j, milp.variable_upper(j), file.variable_upper(j));
  if (!conflict->needs_integers) return std::move(parts).List();
  return absl::StrCat(std::move(parts).List(), " with whole numbers",
                      conflict->rows.empty() ? "" : " within the variables' bounds");
}

std::string NameBreach(const v1::Milp& milp, const v1::Milp& file, const Stages& stages,
                       Doubles decision) {
  std::optional<int> variable = BrokenBound(milp, stages, decision);
  for (int j = 0; j < VariableCount(milp) && !variable; ++j) {
    if (milp.variable_lower(j) > milp.variable_upper(j)) variable = j;
  }
  if (variable) return "the bounds of " + Quote(VariableName(file, *variable));
  const std::optional<int> row = MostMissedRow(milp, stages, decision);
  return row ? RowName(file, *row) : std::string(kUnnamedConflict);
}

}  // namespace solvent
