#include "common/validation.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "common/curvature.h"
#include "common/milp.h"
#include "common/quadratic.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

constexpr double kLargestEntry = 1e15;
constexpr double kLargestCost = 1e100;

using Names = google::protobuf::RepeatedPtrField<std::string>;

std::string Element(std::string_view field, int index, const Names& names) {
  return absl::StrCat(field, "[", index, "]",
                      index < names.size() ? absl::StrCat(" (", names[index], ")") : "");
}

absl::Status CheckSize(std::string_view field, int size, int expected) {
  if (size == expected) return absl::OkStatus();
  return BadInput(field, " has ", size, " elements; expected ", expected);
}

bool IsValidCost(double cost) { return std::abs(cost) <= kLargestCost; }

absl::Status CheckCosts(std::string_view field, Doubles values, const Names& names) {
  // A count has no branches, so it comes before the search for a culprit.
  if (std::ranges::count_if(values, IsValidCost) == std::ssize(values)) return absl::OkStatus();
  for (int i = 0; i < values.size(); ++i) {
    if (!IsValidCost(values[i])) {
      return BadInput(Element(field, i, names), " is ", values[i],
                      "; it must be finite and at most 1e100 in magnitude");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckBounds(std::string_view kind, Doubles lower, Doubles upper, const Names& names) {
  for (int i = 0; i < lower.size(); ++i) {
    if (!(lower[i] < kInfiniteBound)) {
      return BadInput(Element(absl::StrCat(kind, "_lower"), i, names), " is ", lower[i],
                      "; a lower bound must be a number below 1e20");
    }
    if (!(upper[i] > -kInfiniteBound)) {
      return BadInput(Element(absl::StrCat(kind, "_upper"), i, names), " is ", upper[i],
                      "; an upper bound must be a number above -1e20");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckRowStarts(const v1::SparseMatrix& matrix, int rows) {
  if (rows == 0 && matrix.row_starts().empty() && matrix.columns().empty()) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(CheckSize("row_starts", matrix.row_starts_size(), rows + 1));
  if (matrix.row_starts(0) != 0 || matrix.row_starts(rows) != matrix.columns_size()) {
    return BadInput("row_starts runs from ", matrix.row_starts(0), " to ", matrix.row_starts(rows),
                    "; expected 0 to ", matrix.columns_size());
  }
  for (int row = 0; row < rows; ++row) {
    if (matrix.row_starts(row) > matrix.row_starts(row + 1)) {
      return BadInput("row_starts[", row + 1, "] is ", matrix.row_starts(row + 1),
                      ", below the one before it");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckMatrix(const v1::SparseMatrix& matrix, int rows, int columns,
                         const Names& row_names, const Names& column_names) {
  SOLVENT_RETURN_IF_ERROR(CheckSize("values", matrix.values_size(), matrix.columns_size()));
  SOLVENT_RETURN_IF_ERROR(CheckRowStarts(matrix, rows));
  for (int row = 0; row < rows; ++row) {
    int previous = -1;
    for (int entry = matrix.row_starts(row); entry < matrix.row_starts(row + 1); ++entry) {
      const int column = matrix.columns(entry);
      if (column < 0 || column >= columns) {
        return BadInput(Element("row", row, row_names), " names column ", column, ", outside [0, ",
                        columns, ")");
      }
      if (column <= previous) {
        return BadInput(Element("row", row, row_names), " has column ", column, " after ", previous,
                        "; columns must rise, with no duplicates");
      }
      if (!IsValidAnywhere(matrix.values(entry))) {
        return BadInput(Element("row", row, row_names), ", ",
                        Element("column", column, column_names), " is ", matrix.values(entry),
                        "; it must be finite and at most 1e15 in magnitude");
      }
      previous = column;
    }
  }
  return absl::OkStatus();
}

absl::Status CheckNames(const v1::Milp& milp) {
  if (!milp.row_names().empty()) {
    SOLVENT_RETURN_IF_ERROR(CheckSize("row_names", milp.row_names_size(), RowCount(milp)));
  }
  if (milp.variable_names().empty()) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(
      CheckSize("variable_names", milp.variable_names_size(), VariableCount(milp)));
  absl::flat_hash_set<std::string_view> seen;
  for (const std::string& name : milp.variable_names()) {
    if (!seen.insert(name).second) return BadInput("two variables are named '", name, "'");
  }
  return absl::OkStatus();
}

absl::Status CheckQuadratic(const v1::Milp& milp) {
  const v1::QuadraticTerms& terms = milp.quadratic();
  SOLVENT_RETURN_IF_ERROR(CheckSize("seconds", terms.seconds_size(), terms.firsts_size()));
  SOLVENT_RETURN_IF_ERROR(CheckSize("values", terms.values_size(), terms.firsts_size()));
  for (int k = 0; k < terms.values_size(); ++k) {
    for (const int j : {terms.firsts(k), terms.seconds(k)}) {
      if (j < 0 || j >= VariableCount(milp))
        return BadInput("term ", k, " names variable ", j, ", outside [0, ", VariableCount(milp),
                        ")");
    }
    if (!IsValidAnywhere(terms.values(k))) {
      return BadInput("the product of ", VariableName(milp, terms.firsts(k)), " and ",
                      VariableName(milp, terms.seconds(k)), " has the coefficient ",
                      terms.values(k), "; it must be finite and at most 1e15 in magnitude");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckOracle(const v1::Milp& milp) {
  constexpr size_t kLongestName = 63;
  const std::string& name = milp.oracle().name();
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, is_plain))
    return BadInput("an oracle's name has 1 to ", kLongestName,
                    " letters, digits, '_', '-' and '.'");
  SOLVENT_RETURN_IF_ERROR(
      CheckRange("oracle.work", static_cast<double>(milp.oracle().work()), 0, 1e12));
  const auto is_finite = [](double bound) { return std::abs(bound) < kInfiniteBound; };
  if (NonzeroCount(milp) == 0 && std::ranges::count(milp.integer(), true) == 0 &&
      std::ranges::none_of(milp.variable_lower(), is_finite) &&
      std::ranges::none_of(milp.variable_upper(), is_finite) &&
      std::ranges::equal(milp.row_lower(), milp.row_upper()))
    return absl::OkStatus();
  return BadInput("the oracle '", name, "' alone knows its constraints, so nothing can set its ",
                  "bounds or coefficients; it takes only costs, and its data as rhs:NAME");
}

}  // namespace

absl::Status CheckRange(std::string_view field, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return BadInput(
      absl::StrFormat("%s is %.15g; it must be in [%.15g, %.15g]", field, value, low, high));
}

absl::Status ValidateMilp(const v1::Milp& milp) {
  const int variables = VariableCount(milp);
  if (variables == 0) return BadInput("the program has no variables");
  if (!v1::Sense_IsValid(milp.sense())) return BadInput("unknown sense ", milp.sense());
  SOLVENT_RETURN_IF_ERROR(CheckSize("variable_upper", milp.variable_upper_size(), variables));
  SOLVENT_RETURN_IF_ERROR(CheckSize("integer", milp.integer_size(), variables));
  SOLVENT_RETURN_IF_ERROR(CheckSize("objective", milp.objective_size(), variables));
  SOLVENT_RETURN_IF_ERROR(CheckSize("row_upper", milp.row_upper_size(), RowCount(milp)));
  SOLVENT_RETURN_IF_ERROR(CheckNames(milp));
  SOLVENT_RETURN_IF_ERROR(CheckBounds("variable", View(milp.variable_lower()),
                                      View(milp.variable_upper()), milp.variable_names()));
  SOLVENT_RETURN_IF_ERROR(
      CheckBounds("row", View(milp.row_lower()), View(milp.row_upper()), milp.row_names()));
  SOLVENT_RETURN_IF_ERROR(CheckCosts("objective", View(milp.objective()), milp.variable_names()));
  SOLVENT_RETURN_IF_ERROR(
      CheckRange("objective_constant", milp.objective_constant(), -kLargestCost, kLargestCost));
  SOLVENT_RETURN_IF_ERROR(Within("matrix", CheckMatrix(milp.matrix(), RowCount(milp), variables,
                                                       milp.row_names(), milp.variable_names())));
  SOLVENT_RETURN_IF_ERROR(Within("quadratic", CheckQuadratic(milp)));
  return milp.has_oracle() ? CheckOracle(milp) : CheckCurvature(milp);
}

// A matrix entry has the narrowest range.
bool IsValidAnywhere(double number) { return std::abs(number) <= kLargestEntry; }

absl::Status ValidateTask(const v1::Task& task) {
  SOLVENT_RETURN_IF_ERROR(ValidateMilp(task.milp()));
  const v1::CostMap& map = task.cost_map();
  if (map.cost_count() < 1)
    return BadInput("cost_count is ", map.cost_count(), "; it must be positive");
  SOLVENT_RETURN_IF_ERROR(CheckRange("floor", map.floor(), -kLargestCost, kLargestCost));
  return Within("multipliers", CheckMatrix(map.multipliers(), VariableCount(task.milp()),
                                           map.cost_count(), task.milp().variable_names(), {}));
}

absl::Status ValidateSolveOptions(const v1::SolveOptions& options) {
  if (!v1::Engine_IsValid(options.engine())) return BadInput("unknown engine ", options.engine());
  if (!v1::Tier_IsValid(options.first_tier()))
    return BadInput("unknown first_tier ", options.first_tier());
  if (!(options.relative_gap() >= 0 && options.relative_gap() < 1)) {
    return BadInput("relative_gap is ", options.relative_gap(),
                    "; it must be a fraction in [0, 1), such as 0.01 for 1%");
  }
  if (options.node_limit() < 0) {
    return BadInput("node_limit is ", options.node_limit(), "; it must not be negative");
  }
  SOLVENT_RETURN_IF_ERROR(CheckRange("absolute_gap", options.absolute_gap(), 0, kLargestCost));
  return CheckRange("time_limit_seconds", options.time_limit_seconds(), 0, 1e9);
}

absl::Status CheckOptionsSuit(const v1::Milp& milp, const v1::SolveOptions& options) {
  if (!milp.has_oracle() ||
      (!options.relax() && options.engine() <= v1::ENGINE_AUTO && options.relative_gap() == 0 &&
       options.absolute_gap() == 0 && options.node_limit() == 0))
    return absl::OkStatus();
  return BadInput("the oracle '", milp.oracle().name(), "' solves in its own way, so it takes no ",
                  "relaxation, engine, gap or node limit; only a time limit applies");
}

absl::Status ValidateObjective(const v1::Objective& objective, int variable_count) {
  SOLVENT_RETURN_IF_ERROR(CheckSize("coefficients", objective.coefficients_size(), variable_count));
  SOLVENT_RETURN_IF_ERROR(CheckCosts("coefficients", View(objective.coefficients()), {}));
  if (objective.incumbent().empty()) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(CheckSize("incumbent", objective.incumbent_size(), variable_count));
  return CheckCosts("incumbent", View(objective.incumbent()), {});
}

}  // namespace solvent
