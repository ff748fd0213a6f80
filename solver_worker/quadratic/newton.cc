#include "solver_worker/quadratic/newton.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "common/symmetric_system.h"

namespace solvent {
namespace {

constexpr int kMostRounds = 25;
constexpr int kMostSteps = 200;
// The penalty on a broken constraint, in units of the guess's slopes over its values. It starts
// soft and rises tenfold a round, so that a step can cross many sides. That on a move falls as it
// rises.
constexpr double kFirstStiffness = 10;
constexpr double kLastStiffness = 1e7;

std::vector<SymmetricSystem::Entry> KktEntries(const ConvexProgram& program) {
  const int variables = program.variables();
  const int rows = RowCount(program.milp);
  std::vector<SymmetricSystem::Entry> entries;
  entries.reserve(variables + rows + program.matrix.size() + program.hessian.size());
  for (int k = 0; k < variables + rows; ++k) entries.push_back({k, k, 0});
  for (const auto& [i, j, value] : program.matrix) {
    if (i < rows) entries.push_back({j, variables + i, value});
  }
  for (const auto& [i, j, value] : program.hessian) entries.push_back({i, j, value});
  return entries;
}

// Each round minimizes the objective plus
//
//   anchoring / 2 * |x - centre|^2 + penalty / 2 * |distance of A x + y / penalty from its
//   sides|^2,
//
// and then takes the slopes of the last term as the new multipliers y.
class Newton {
 public:
  Newton(const ConvexProgram& program, PrimalDual& guess, Limits& limits)
      : program_(program),
        guess_(guess),
        limits_(limits),
        rows_(RowCount(program.milp)),
        entries_(KktEntries(program)),
        system_(program.variables() + rows_, entries_) {}

  bool Run() {
    double stiffness = kFirstStiffness;
    for (int round = 0; round < kMostRounds; ++round) {
      const double slope = std::max({LargestMagnitude(program_.cost), 1e-6,
                                     LargestMagnitude(program_.HessianTimes(guess_.x))});
      // As a power of two, it seldom changes, and the factors can be kept.
      const double unit = std::ldexp(
          1.0, std::ilogb(slope) - std::ilogb(std::max(LargestMagnitude(guess_.x), 1e-3)));
      if (std::exchange(penalty_, unit * stiffness) != penalty_) sides_.clear();
      anchoring_ = unit / std::min(1000 * stiffness, kLastStiffness);
      if (!Minimize()) return false;
      PrimalDual snapped = guess_;
      program_.Snap(snapped);
      if (program_.IsOptimal(snapped)) {
        guess_ = std::move(snapped);
        return true;
      }
      stiffness = std::min(10 * stiffness, kLastStiffness);
    }
    return false;
  }

 private:
  // The point is held as its move from the round's centre. The penalty would magnify the rounding
  // of A x itself, whereas that of A times a small move is small.
  bool Minimize() {
    move_.assign(program_.variables(), 0);
    slopes_at_centre_ = program_.HessianTimes(guess_.x);
    for (size_t j = 0; j < move_.size(); ++j) slopes_at_centre_[j] += program_.cost[j];
    below_ = above_ = program_.MatrixTimes(guess_.x);
    for (size_t i = 0; i < below_.size(); ++i) {
      below_[i] = (below_[i] - program_.lower[i]) + guess_.y[i] / penalty_;
      above_[i] = (above_[i] - program_.upper[i]) + guess_.y[i] / penalty_;
    }
    for (bool crossed = true; crossed;) {
      if (++steps_ > kMostSteps || limits_.Interrupted() || !FactorForSides()) return false;
      crossed = Step();
    }
    for (size_t j = 0; j < move_.size(); ++j) guess_.x[j] += move_[j];
    for (size_t i = 0; i < below_.size(); ++i) guess_.y[i] = MultiplierOf(i);
    return std::isfinite(Dot(guess_.x, guess_.x) + Dot(guess_.y, guess_.y));
  }

  double MultiplierOf(size_t i) const {
    return penalty_ * (std::min(below_[i], 0.0) + std::max(above_[i], 0.0));
  }

  std::vector<char> Sides() const {
    std::vector<char> is_beyond(below_.size());
    for (size_t i = 0; i < below_.size(); ++i)
      is_beyond[i] = static_cast<char>(std::max(-below_[i], above_[i]) >= 0);
    return is_beyond;
  }

  bool FactorForSides() {
    std::vector<char> sides = Sides();
    if (!sides_.empty() && sides == sides_) return true;
    sides_ = std::move(sides);
    auto entry = entries_.begin();
    for (int j = 0; j < program_.variables(); ++j) (entry++)->value = anchoring_;
    for (int i = 0; i < rows_; ++i) (entry++)->value = -1 / penalty_;
    for (const auto& [i, j, value] : program_.matrix) {
      if (i < rows_)
        (entry++)->value = sides_[i] != 0 ? value : 0;
      else if (sides_[i] != 0)
        entries_[j].value += penalty_;
    }
    if (!system_.Factor(entries_)) return false;
    limits_.CountWork(static_cast<std::int64_t>(system_.FactoringSteps() / 1000));
    return true;
  }

  // Returns whether the step has changed which constraints are beyond their sides.
  bool Step() {
    limits_.CountWork(1 + std::ssize(entries_) / 30);
    std::vector<double> slopes = program_.HessianTimes(move_);
    for (size_t j = 0; j < slopes.size(); ++j)
      slopes[j] += slopes_at_centre_[j] + anchoring_ * move_[j];
    for (const auto& [i, j, value] : program_.matrix) slopes[j] += value * MultiplierOf(i);
    std::vector<double> right_side(slopes.size() + rows_);
    std::ranges::transform(slopes, right_side.begin(), std::negate());
    std::vector<double> direction = system_.Solve(right_side);
    direction.resize(slopes.size());
    const std::vector<double> rises = program_.MatrixTimes(direction);
    const double length = BestLength(Dot(slopes, direction), direction, rises);
    for (size_t j = 0; j < move_.size(); ++j) move_[j] += length * direction[j];
    for (size_t i = 0; i < rises.size(); ++i) {
      below_[i] += length * rises[i];
      above_[i] += length * rises[i];
    }
    return Sides() != sides_;
  }

  // Along a line the slope is piecewise linear, with a bend wherever a constraint crosses a side.
  double BestLength(double slope, Doubles direction, Doubles rises) const {
    if (!(slope < 0)) return 0;
    const double least =
        Dot(direction, program_.HessianTimes(direction)) + anchoring_ * Dot(direction, direction);
    double curvature = least;
    std::vector<std::pair<double, double>> bends;
    for (size_t i = 0; i < rises.size(); ++i) {
      if (rises[i] == 0) continue;
      const double weight = penalty_ * rises[i] * rises[i];
      const auto [enters, leaves] = std::minmax({-below_[i] / rises[i], -above_[i] / rises[i]});
      if (enters > 0 || leaves <= 0) curvature += weight;
      if (enters > 0 && enters < leaves) bends.emplace_back(enters, -weight);
      if (leaves > 0 && enters < leaves && leaves < kInfinity) bends.emplace_back(leaves, weight);
    }
    // Each pass finds on which side of one bend the slope reaches zero, and drops those beyond it.
    double length = 0;
    for (std::span open(bends); !open.empty();) {
      const double at = open[open.size() / 2].first;
      const auto is_before = [&](const auto& bend) { return bend.first < at; };
      const size_t before = open.size() - std::ranges::partition(open, is_before).size();
      double slope_there = slope + curvature * (at - length);
      double curvature_there = curvature;
      for (const auto& [place, change] : open.first(before)) {
        slope_there += change * (at - place);
        curvature_there += change;
      }
      if (slope_there >= 0) {
        open = open.first(before);
        continue;
      }
      const auto later = std::ranges::partition(open.subspan(before),
                                                [&](const auto& bend) { return bend.first == at; });
      for (const auto& bend : open.subspan(before, open.size() - before - later.size()))
        curvature_there += bend.second;
      open = open.last(later.size());
      length = at;
      slope = slope_there;
      curvature = std::max(curvature_there, least);
    }
    return length - slope / curvature;
  }

  const ConvexProgram& program_;
  PrimalDual& guess_;
  Limits& limits_;
  const int rows_;
  std::vector<SymmetricSystem::Entry> entries_;
  SymmetricSystem system_;
  int steps_ = 0;
  double penalty_ = 0;
  double anchoring_ = 0;
  std::vector<double> move_;
  std::vector<double> slopes_at_centre_;
  // A x + y / penalty, less each constraint's lower side and less its upper one.
  std::vector<double> below_;
  std::vector<double> above_;
  // The constraints that were beyond a side when the system was factored. Empty if it is outdated.
  std::vector<char> sides_;
};

}  // namespace

bool RefineByNewton(const ConvexProgram& program, PrimalDual& guess, Limits& limits) {
  return Newton(program, guess, limits).Run();
}

}  // namespace solvent
