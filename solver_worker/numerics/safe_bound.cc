#include "solver_worker/numerics/safe_bound.h"

#include <algorithm>
#include <cmath>

#include "solver_worker/numerics/exact_sum.h"
#include "solver_worker/search.h"

namespace solvent {
namespace {

// Rounding leaves a slope that should be zero a little off, and a distant or infinite bound would
// make that the whole result. Such a slope counts as zero, which is to say that costs are exact to
// 1e-13 of the largest.
constexpr double kNegligibleSlope = 1e-7;
constexpr double kDistant = 1e4;
// The largest cost in a Search's units.
constexpr double kLengthOfRay = 0x1p20;

}  // namespace

SafeBound BoundFrom(Doubles multipliers, const PreparedMilp& program, const Domain& domain,
                    Doubles cost, Doubles point) {
  ExactSum bound;
  // The magnitude of the terms whose numbers are not whole.
  double inexact = 0;
  std::vector<double> used(multipliers.begin(), multipliers.end());
  for (int row = 0; row < program.rows(); ++row) {
    const double side = used[row] > 0 ? program.row_lower[row] : program.row_upper[row];
    if (std::isinf(side) || !std::isfinite(used[row])) used[row] = 0;
    if (used[row] == 0) continue;
    bound.AddProduct(used[row], side);
    if (!IsWhole(side)) inexact += std::abs(used[row] * side);
  }
  SafeBound result{.slopes = std::vector<double>(program.variables())};
  for (int j = 0; j < program.variables(); ++j) {
    if (domain.lower()[j] == 0 && domain.upper()[j] == 0) continue;
    ExactSum slope;
    slope.Add(cost[j]);
    double inexact_slope = 0;
    program.ForEachInColumn(j, [&](int row, double entry) {
      if (used[row] == 0) return;
      slope.AddProduct(-used[row], entry);
      if (!IsWhole(entry)) inexact_slope += std::abs(used[row] * entry);
    });
    double cheapest = slope.value() > 0 ? domain.lower()[j] : domain.upper()[j];
    const double reached = std::clamp(point[j], domain.lower()[j], domain.upper()[j]);
    if (std::abs(slope.value()) <= kNegligibleSlope && std::abs(cheapest - reached) > kDistant) {
      cheapest = reached;
    } else {
      result.slopes[j] = slope.value();
    }
    if (!std::isfinite(cheapest)) return {};
    bound.AddProduct(slope, cheapest);
    inexact += inexact_slope * std::max(std::abs(cheapest), std::abs(reached));
  }
  if (!std::isfinite(bound.value())) return {};
  result.value = std::nextafter(bound.value(), -kInfinity);
  result.storage_error = kRoundingError * inexact;
  return result;
}

bool ProvesInfeasible(Doubles ray, const PreparedMilp& program, const Domain& domain,
                      Doubles point) {
  const double length = LargestMagnitude(ray);
  if (!(length > 0 && std::isfinite(length))) return false;
  const std::vector<double> no_cost(program.variables());
  std::vector<double> multipliers(ray.size());
  for (const double sign : {-1, 1}) {
    for (int row = 0; row < ray.size(); ++row)
      multipliers[row] = sign * kLengthOfRay * ray[row] / length;
    // With no cost, a positive bound is a contradiction. But 0.1 + 0.2 must fit in 0.3.
    const SafeBound bound = BoundFrom(multipliers, program, domain, no_cost, point);
    if (bound.value > bound.storage_error + kNegligibleSlope) return true;
  }
  return false;
}

}  // namespace solvent
