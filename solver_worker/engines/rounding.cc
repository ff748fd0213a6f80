#include "solver_worker/engines/rounding.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace solvent {
namespace {

// A point with its rows' activities.
class Walk {
 public:
  Walk(const PreparedMilp& program, Doubles start)
      : program_(program), point_(start.begin(), start.end()), activity_(program.rows()) {
    for (int j = 0; j < program.variables(); ++j) {
      if (point_[j] != 0) Shift(j, point_[j]);
    }
  }

  // Moves a variable to `target`, if its bounds and rows allow that.
  bool TryMove(int j, double target) {
    if (target < program_.lower[j] || target > program_.upper[j]) return false;
    const double step = target - point_[j];
    bool allowed = true;
    program_.ForEachInColumn(j, [&](int row, double value) {
      const double moved = activity_[row] + value * step;
      allowed &= value * step > 0 ? moved <= program_.row_upper[row] + 1e-9
                                  : moved >= program_.row_lower[row] - 1e-9;
    });
    if (!allowed) return false;
    point_[j] = target;
    Shift(j, step);
    return true;
  }

  const std::vector<double>& point() const { return point_; }

 private:
  void Shift(int j, double step) {
    program_.ForEachInColumn(j, [&](int row, double value) { activity_[row] += value * step; });
  }

  const PreparedMilp& program_;
  std::vector<double> point_;
  std::vector<double> activity_;
};

}  // namespace

bool IsIntegral(const PreparedMilp& program, Doubles point) {
  return std::ranges::all_of(program.integers,
                             [&](int j) { return Fractionality(point[j]) <= kIntegerTolerance; });
}

void OfferRounded(Doubles relaxed_point, Search& search) {
  const PreparedMilp& program = search.program();
  const std::vector<double>& cost = search.cost();
  Walk walk(program, relaxed_point);
  for (const int j : program.integers) {
    if (Fractionality(relaxed_point[j]) <= kIntegerTolerance) continue;
    double cheaper = std::floor(relaxed_point[j]);
    double dearer = cheaper + 1;
    if (cost[j] < 0) std::swap(cheaper, dearer);
    if (!walk.TryMove(j, cheaper) && !walk.TryMove(j, dearer)) return;
  }

  // Most gain for the room that it uses first.
  std::vector<std::pair<double, int>> order;
  for (const int j : program.integers) {
    const double cheapest = cost[j] > 0 ? program.lower[j] : program.upper[j];
    if (cost[j] == 0 || std::rint(walk.point()[j]) == cheapest) continue;
    double usage = 1e-12;
    program.ForEachInColumn(j, [&](int, double value) { usage += std::abs(value); });
    order.emplace_back(-std::abs(cost[j]) / usage, j);
  }
  std::ranges::sort(order);
  for (const auto& [rank, j] : order) {
    walk.TryMove(j, std::rint(walk.point()[j]) + (cost[j] > 0 ? -1 : 1));
  }
  if (Dot(cost, walk.point()) < search.incumbent_value()) search.Offer(walk.point());
}

}  // namespace solvent
