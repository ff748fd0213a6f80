#include "solver_worker/quadratic/active_set.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace solvent {
namespace {

constexpr int kMostGuesses = 16;
// The program's numbers are near 1.
constexpr double kLeastPivot = 1e-9;
constexpr double kRounding = 1e-13;

bool Suits(const ConvexProgram& program) {
  const std::int64_t size = program.variables() + RowCount(program.milp);
  const auto is_square = [](const auto& one) { return one.row == one.column && one.value > 0; };
  return size <= 500 && size * size <= 64 * 64 + 8 * std::ssize(program.hessian) &&
         std::ranges::count_if(program.hessian, is_square) == program.variables();
}

// Solves by L D L' for a symmetric matrix, of which it reads and spoils the upper triangle. Returns
// false unless the first `positive` pivots are positive and the others negative.
bool SolveInPlace(std::span<double> matrix, size_t positive, std::span<double> side) {
  const size_t size = side.size();
  for (size_t k = 0; k < size; ++k) {
    const double* pivot_row = &matrix[k * size];
    if ((k < positive ? pivot_row[k] : -pivot_row[k]) < kLeastPivot) return false;
    const double inverse = 1 / pivot_row[k];
    for (size_t i = k + 1; i < size; ++i) {
      const double factor = pivot_row[i] * inverse;
      double* row = &matrix[i * size];
      for (size_t j = i; j < size; ++j) row[j] -= factor * pivot_row[j];
      side[i] -= factor * side[k];
    }
  }
  for (size_t k = size; k-- > 0;) {
    for (size_t j = k + 1; j < size; ++j) side[k] -= matrix[k * size + j] * side[j];
    side[k] /= matrix[k * size + k];
  }
  return true;
}

// The unknowns are the variables, and then the multipliers of the program's own rows.
class ActiveSets {
 public:
  explicit ActiveSets(const ConvexProgram& program)
      : program_(program),
        variables_(program.variables()),
        rows_(RowCount(program.milp)),
        size_(variables_ + rows_),
        kkt_(size_ * size_),
        sides_(program.constraints()) {
    for (const auto& [i, j, value] : program.hessian)
      kkt_[i * size_ + j] = kkt_[j * size_ + i] = value;
    for (const auto& [i, j, value] : program.matrix) {
      if (i < rows_) kkt_[(variables_ + i) * size_ + j] = kkt_[j * size_ + variables_ + i] += value;
    }
    for (int i = 0; i < program.constraints(); ++i) sides_[i] = IsEquation(i) ? 1 : 0;
  }

  // Returns the optimum under the constraints that are taken to bind, and no others.
  std::optional<PrimalDual> Solve(Limits& limits) {
    std::vector<double> unknowns(size_);
    std::vector<bool> is_held(size_);
    for (int i = 0; i < program_.constraints(); ++i) {
      is_held[PlaceOf(i)] = (sides_[i] != 0) == (i >= rows_);
      if (i >= rows_ && sides_[i] != 0) unknowns[PlaceOf(i)] = SideOf(i);
    }
    std::vector<size_t> open;
    open.reserve(size_);
    for (size_t k = 0; k < size_; ++k) {
      if (!is_held[k]) open.push_back(k);
    }
    const size_t count = open.size();
    limits.CountWork(1 + static_cast<std::int64_t>(count * count * count / 20'000));
    const std::vector<double> at_bounds = SlopesAt(unknowns);
    std::vector<double> steps(count);
    reduced_.resize(count * count);
    for (size_t a = 0; a < count; ++a) {
      const int row = static_cast<int>(open[a]) - variables_;
      steps[a] = (row < 0 ? 0 : SideOf(row)) - at_bounds[open[a]];
      for (size_t b = a; b < count; ++b) reduced_[a * count + b] = kkt_[open[a] * size_ + open[b]];
    }
    if (!SolveInPlace(reduced_, std::ranges::lower_bound(open, variables_) - open.begin(), steps))
      return std::nullopt;
    for (size_t a = 0; a < count; ++a) unknowns[open[a]] = steps[a];

    const std::vector<double> slopes = SlopesAt(unknowns);
    PrimalDual guess{{unknowns.begin(), unknowns.begin() + variables_},
                     std::vector<double>(sides_.size())};
    for (int i = 0; i < program_.constraints(); ++i) {
      if (sides_[i] != 0) guess.y[i] = i < rows_ ? unknowns[PlaceOf(i)] : -slopes[PlaceOf(i)];
    }
    return guess;
  }

  // Lets go of each constraint that pulls the wrong way, and takes up each that is broken. Returns
  // whether there was any.
  bool Mend(PrimalDual& guess) {
    const std::vector<int> before = sides_;
    const std::vector<double> activities = program_.MatrixTimes(guess.x);
    for (int i = 0; i < program_.constraints(); ++i) {
      if (sides_[i] == 0) {
        if (activities[i] > program_.upper[i] + kRounding) sides_[i] = 1;
        if (activities[i] < program_.lower[i] - kRounding) sides_[i] = -1;
      } else if (!IsEquation(i) && sides_[i] * guess.y[i] < 0) {
        if (sides_[i] * guess.y[i] < -kRounding) sides_[i] = 0;
        guess.y[i] = 0;
      }
    }
    return sides_ != before;
  }

 private:
  bool IsEquation(int i) const { return program_.lower[i] == program_.upper[i]; }
  double SideOf(int i) const { return sides_[i] > 0 ? program_.upper[i] : program_.lower[i]; }
  size_t PlaceOf(int i) const { return i < rows_ ? variables_ + i : program_.bounded[i - rows_]; }

  // The Lagrangian's slope in each variable, and then each row's activity.
  std::vector<double> SlopesAt(Doubles unknowns) const {
    std::vector<double> slopes(size_);
    std::ranges::copy(program_.cost, slopes.begin());
    for (size_t k = 0; k < size_; ++k) {
      if (unknowns[k] == 0) continue;
      for (size_t j = 0; j < size_; ++j) slopes[j] += kkt_[k * size_ + j] * unknowns[k];
    }
    return slopes;
  }

  const ConvexProgram& program_;
  const int variables_;
  const int rows_;
  const size_t size_;
  std::vector<double> kkt_;
  std::vector<double> reduced_;
  // For each constraint, 1 if it is taken to bind at its upper side, and -1 at its lower one.
  std::vector<int> sides_;
};

}  // namespace

std::optional<PrimalDual> SolveByActiveSets(const ConvexProgram& program, Limits& limits) {
  if (!Suits(program)) return std::nullopt;
  limits.CountWork(5 + std::ssize(program.hessian) / 50);
  ActiveSets sets(program);
  for (int round = 0; round < kMostGuesses && !limits.Interrupted(); ++round) {
    std::optional<PrimalDual> guess = sets.Solve(limits);
    if (!guess) break;
    if (sets.Mend(*guess)) continue;
    program.Snap(*guess);
    if (program.IsOptimal(*guess)) return guess;
    break;
  }
  return std::nullopt;
}

}  // namespace solvent
