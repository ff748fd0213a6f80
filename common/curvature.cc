#include "common/curvature.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "common/disjoint_sets.h"
#include "common/quadratic.h"
#include "common/status_macros.h"
#include "common/symmetric_system.h"

namespace solvent {
namespace {

// As a share of the diagonal, the curvature that rounding may have given or taken.
constexpr double kRoundedCurvature = 1e-6;

// The terms as a symmetric matrix, scaled to ones on its diagonal.
struct UnitMatrix {
  explicit UnitMatrix(const v1::Milp& milp) : diagonal(VariableCount(milp)) {
    const double sign = MinimizingSign(milp);
    ForEachProduct(milp,
                   [&](int i, int j, double value) { diagonal[i] += i == j ? sign * value : 0; });
    for (int j = 0; j < diagonal.size(); ++j) {
      if (diagonal[j] < 0 && !bent_back) bent_back = j;
    }
    if (bent_back) return;
    std::map<std::pair<int, int>, double> without_square;
    ForEachProduct(milp, [&](int i, int j, double value) {
      if (i == j) return;
      if (diagonal[i] == 0 || diagonal[j] == 0) {
        without_square[std::minmax(i, j)] += value;
      } else {
        entries.push_back(
            {i, j, sign * value / 2 / std::sqrt(diagonal[i]) / std::sqrt(diagonal[j])});
      }
    });
    for (const auto& [pair, sum] : without_square) {
      if (sum != 0) bent_back = diagonal[pair.first] == 0 ? pair.first : pair.second;
    }
  }

  std::vector<SymmetricSystem::Entry> WithDiagonal(double value) const {
    std::vector<SymmetricSystem::Entry> all = entries;
    for (int j = 0; j < diagonal.size(); ++j) all.push_back({j, j, value});
    return all;
  }
  int size() const { return static_cast<int>(diagonal.size()); }

  // Before the scaling.
  std::vector<double> diagonal;
  // Those off the diagonal.
  std::vector<SymmetricSystem::Entry> entries;
  // A variable whose own square is negative, or that has none and yet has a product with another.
  std::optional<int> bent_back;
};

std::optional<int> FindNonconvexVariable(const UnitMatrix& matrix) {
  if (matrix.bent_back || matrix.entries.empty()) return matrix.bent_back;
  const auto entries = matrix.WithDiagonal(1 + kRoundedCurvature);
  SymmetricSystem system(matrix.size(), entries);
  if (!system.Factor(entries)) return entries.front().row;
  if (system.HasPositivePivots()) return std::nullopt;
  const std::vector<SymmetricSystem::Column> columns = system.Columns();
  return std::ranges::find_if_not(columns, [](const auto& one) { return one.pivot > 0; })->row;
}

// Factors the matrix with the least addition to its diagonal that makes it definite.
std::vector<SymmetricSystem::Column> ColumnsOf(const UnitMatrix& matrix) {
  SymmetricSystem system(matrix.size(), matrix.WithDiagonal(1));
  for (const double shift : {1e-13, 1e-10, kRoundedCurvature}) {
    if (system.Factor(matrix.WithDiagonal(1 + shift)) && system.HasPositivePivots()) break;
  }
  return system.Columns();
}

}  // namespace

absl::Status CheckCurvature(const v1::Milp& milp) {
  if (!HasQuadratic(milp)) return absl::OkStatus();
  const std::optional<int> variable = FindNonconvexVariable(UnitMatrix(milp));
  if (!variable) return absl::OkStatus();
  const bool minimizes = MinimizingSign(milp) > 0;
  return BadInput("the quadratic terms with '", VariableName(milp, *variable), "' are not ",
                  minimizes ? "convex" : "concave", ", as those of an objective that is ",
                  minimizes ? "minimized" : "maximized",
                  " must be; check their signs, and write a covariance matrix with all its digits");
}

std::vector<Square> AsSquares(const v1::Milp& milp) {
  const UnitMatrix matrix(milp);
  std::vector<Square> squares;
  for (auto& [row, pivot, terms] : ColumnsOf(matrix)) {
    double largest = 0;
    for (Term& term : terms) {
      largest = std::max(largest, std::abs(term.value));
      term.value *= std::sqrt(matrix.diagonal[term.column]);
    }
    // What is left of a singular matrix is the addition to its diagonal.
    if (matrix.diagonal[row] > 0 && pivot * largest * largest > 1e-9)
      squares.push_back({pivot, std::move(terms)});
  }
  return squares;
}

bool IsCurvedWherePriced(const v1::Task& task) {
  if (!HasQuadratic(task.milp())) return false;
  const UnitMatrix matrix(task.milp());
  DisjointSets blocks(matrix.size());
  for (const SymmetricSystem::Entry& entry : matrix.entries) blocks.Join(entry.row, entry.column);
  std::vector<bool> is_flat(matrix.size());
  for (const SymmetricSystem::Column& column : ColumnsOf(matrix)) {
    if (matrix.diagonal[column.row] == 0 || column.pivot < 100 * kRoundedCurvature)
      is_flat[blocks.Find(column.row)] = true;
  }
  const auto& starts = task.cost_map().multipliers().row_starts();
  for (int j = 0; j < matrix.size(); ++j) {
    if (starts[j] < starts[j + 1] && is_flat[blocks.Find(j)]) return false;
  }
  return true;
}

}  // namespace solvent
