#include <algorithm>
#include <cmath>

#include "common/symmetric_system.h"
#include "trainer/losses/loss.h"
#include "trainer/losses/vectors.h"

namespace solvent {
namespace {

using Entries = std::vector<SymmetricSystem::Entry>;

bool IsAtSide(double lower, double value, double upper, double size) {
  return std::min(value - lower, upper - value) <= 1e-8 * size;
}

// The KKT matrix of the face on which an optimum lies: over the variables that are between their
// bounds, and then the rows that bind. It is scaled to entries near 1.
struct Face {
  Face(const v1::Milp& milp, Doubles point) : places(point.size(), -1) {
    double largest = 0;
    for (const double value : point) largest = std::max(largest, std::abs(value));
    for (size_t j = 0; j < point.size(); ++j) {
      if (!IsAtSide(milp.variable_lower(static_cast<int>(j)), point[j],
                    milp.variable_upper(static_cast<int>(j)), 1e-3 * largest))
        places[j] = variables++;
    }
    std::vector<double> diagonal(variables);
    ForEachProduct(milp, [&](int i, int j, double value) {
      if (places[i] < 0 || places[j] < 0) return;
      entries.push_back(
          {places[i], places[j], MinimizingSign(milp) * (i == j ? 2 * value : value)});
      if (i == j) diagonal[places[i]] += entries.back().value;
    });
    const double sharpest = entries.empty() ? 1 : std::ranges::max(diagonal);
    for (const double own : diagonal) units.push_back(1 / std::sqrt(own > 0 ? own : sharpest));
    for (auto& [i, j, value] : entries) value *= units[i] * units[j];
    size = variables;
    for (int row = 0; row < RowCount(milp); ++row) AddIfBinding(milp, row, point);
  }

  void AddIfBinding(const v1::Milp& milp, int row, Doubles point) {
    double activity = 0;
    double magnitude = 0;
    double largest = 0;
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      activity += value * point[j];
      magnitude += std::abs(value * point[j]);
      if (places[j] >= 0) largest = std::max(largest, std::abs(value) * units[places[j]]);
    });
    if (largest == 0 || !IsAtSide(milp.row_lower(row), activity, milp.row_upper(row), magnitude))
      return;
    ForEachEntry(milp.matrix(), row, [&](int j, double value) {
      if (places[j] >= 0) entries.push_back({places[j], size, value * units[places[j]] / largest});
    });
    ++size;
  }

  // Each of the task's variables' place among these, or -1.
  std::vector<int> places;
  int variables = 0;
  int size = 0;
  std::vector<double> units;
  Entries entries;
};

// Returns how fast an optimum moves as the objective's coefficients move along a direction. Rows
// may repeat each other, and unpriced variables may be flat, so the matrix is regularized, and
// iterative refinement takes that out again.
std::vector<double> MoveOfOptimum(const v1::Milp& milp, Doubles point, Doubles direction) {
  constexpr double kRegularization = 1e-7;
  constexpr int kRefinements = 4;
  Face face(milp, point);
  std::vector<double> move(point.size());
  if (face.variables == 0) return move;
  const auto shift = [&](int k) { return k < face.variables ? kRegularization : -kRegularization; };
  for (int k = 0; k < face.size; ++k) face.entries.push_back({k, k, shift(k)});
  SymmetricSystem system(face.size, face.entries);
  if (!system.Factor(face.entries)) return move;
  std::vector<double> wanted(face.size);
  for (size_t j = 0; j < point.size(); ++j) {
    if (const int k = face.places[j]; k >= 0)
      wanted[k] = -MinimizingSign(milp) * direction[j] * face.units[k];
  }
  std::vector<double> solution(face.size);
  for (int round = 0; round < kRefinements; ++round) {
    std::vector<double> residual = wanted;
    for (int k = 0; k < face.size; ++k) residual[k] += shift(k) * solution[k];
    for (const auto& [i, j, value] : face.entries) {
      residual[i] -= value * solution[j];
      if (i != j) residual[j] -= value * solution[i];
    }
    AddMultiple(1, system.Solve(residual), solution);
  }
  for (size_t j = 0; j < point.size(); ++j) {
    if (const int k = face.places[j]; k >= 0) move[j] = solution[k] * face.units[k];
  }
  return move;
}

// The regret itself, with its gradient through the KKT conditions (Amos and Kolter 2017). Along its
// face the predicted objective is flat at its optimum, so the true one's slope there is the true
// costs less the predicted. And the optimum's Jacobian is symmetric, so one solve applies its
// transpose.
LossRun Run(LossInput input, const v1::LossOptions&) {
  const std::vector<double> predicted = input.PredictedObjective();
  const std::vector<double> truth = input.TrueObjective();
  const SolutionList z = co_await Solve(predicted, input.predicted_costs);
  const std::vector<double> slopes = Difference(input.sign(), truth, predicted);
  co_return {.value = input.Excess(truth, z[0]),
             .gradient = PullBack(input.task, MoveOfOptimum(input.task.milp(), z[0], slopes))};
}

}  // namespace

LossDefinition ExactRegretLoss() {
  return {.name = kExactRegretLoss,
          .run = Run,
          .solves = FixedSolves<1>,
          .objectives = ObjectiveKinds::kCurved};
}

}  // namespace solvent
