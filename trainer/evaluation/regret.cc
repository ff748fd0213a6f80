#include "trainer/evaluation/regret.h"

#include <algorithm>
#include <cmath>

#include "common/quadratic.h"

namespace solvent {
namespace {

// Whether a point's objective is zero but for rounding. Rounding enters in two ways: a variable
// that should be zero is not quite, and terms that should cancel do not quite.
bool ObjectiveIsZero(const v1::Milp& milp, Doubles objective, Doubles point) {
  constexpr double kTolerance = 1e-9;
  double dust = kTolerance;
  for (const double value : point) dust = std::max(dust, 1e-14 * std::abs(value));
  double sum = milp.objective_constant();
  double magnitude = std::abs(sum);
  ForEachProduct(milp, [&](int i, int j, double value) {
    if (std::abs(point[i]) <= dust || std::abs(point[j]) <= dust) return;
    sum += value * point[i] * point[j];
    magnitude += std::abs(value * point[i] * point[j]);
  });
  for (int j = 0; j < point.size(); ++j) {
    if (std::abs(point[j]) <= dust) continue;
    sum += objective[j] * point[j];
    magnitude += std::abs(objective[j] * point[j]);
  }
  return std::abs(sum) <= kTolerance * magnitude;
}

}  // namespace

CaseRegret RegretOf(const v1::Milp& milp, Doubles true_objective, const v1::SolveResult& optimum,
                    Doubles decision) {
  const double sign = MinimizingSign(milp);
  const Doubles best_point = View(optimum.values());
  // Summing differences keeps the objective's constant out, even out of the rounding.
  double shortfall = sign * (QuadraticAt(milp, decision) - QuadraticAt(milp, best_point));
  for (int j = 0; j < decision.size(); ++j)
    shortfall += sign * true_objective[j] * (decision[j] - best_point[j]);
  const bool inexact = optimum.bound() != optimum.objective();
  const double objective = ObjectiveAt(milp, true_objective, decision);
  CaseRegret regret{
      .objective = objective,
      .optimum = shortfall < 0 ? objective : optimum.objective(),
      .absolute = std::max(0.0, shortfall),
      .shortfall = inexact || milp.has_oracle() ? shortfall : std::max(0.0, shortfall)};
  if (ObjectiveIsZero(milp, true_objective, shortfall < 0 ? decision : best_point)) return regret;
  const double relative = regret.absolute / std::abs(regret.optimum);
  regret.relative = regret.low = regret.high = relative;
  if (inexact) {
    regret.inexact = true;
    const double best = sign * regret.optimum;
    const double bound = std::min(sign * optimum.bound(), best);
    const double at_bound = std::isinf(bound) ? 1 : (sign * objective - bound) / std::abs(bound);
    regret.low = std::min(relative, at_bound);
    regret.high = bound * best > 0 ? std::max(relative, at_bound) : kInfinity;
  }
  return regret;
}

void MeanRegret::Add(const CaseRegret& regret) {
  if (regret.failed) {
    ++failures_;
    infeasible_failures_ += regret.infeasible ? 1 : 0;
    return;
  }
  ++decided_;
  served_ += regret.served;
  missed_ += regret.missed;
  absolute_sum_ += regret.absolute;
  shortfall_sum_ += regret.shortfall;
  objective_sum_ += regret.objective;
  optimum_sum_ += regret.optimum;
  if (!regret.relative) return;
  ++nonzero_optima_;
  magnitude_sum_ += std::abs(regret.optimum);
  least_optimum_ = std::min(least_optimum_, regret.optimum);
  greatest_optimum_ = std::max(greatest_optimum_, regret.optimum);
  relative_sum_ += *regret.relative;
  low_sum_ += regret.low;
  high_sum_ += regret.high;
  inexact_ = inexact_ || regret.inexact;
}

void MeanRegret::Add(const v1::RegretSums& sums) {
  decided_ += sums.decided();
  served_ += sums.served();
  missed_ += sums.missed();
  failures_ += sums.failures();
  infeasible_failures_ += sums.infeasible();
  nonzero_optima_ += sums.nonzero_optima();
  absolute_sum_ += sums.absolute();
  shortfall_sum_ += sums.shortfall();
  objective_sum_ += sums.objective();
  optimum_sum_ += sums.optimum();
  magnitude_sum_ += sums.magnitude();
  relative_sum_ += sums.relative();
  low_sum_ += sums.low();
  high_sum_ += sums.high();
  least_optimum_ = std::min(least_optimum_, sums.least_optimum());
  greatest_optimum_ = std::max(greatest_optimum_, sums.greatest_optimum());
  inexact_ = inexact_ || sums.inexact();
}

v1::RegretSums MeanRegret::Sums() const {
  v1::RegretSums sums;
  sums.set_decided(decided_);
  sums.set_served(served_);
  sums.set_missed(missed_);
  sums.set_failures(failures_);
  sums.set_infeasible(infeasible_failures_);
  sums.set_nonzero_optima(nonzero_optima_);
  sums.set_absolute(absolute_sum_);
  sums.set_shortfall(shortfall_sum_);
  sums.set_objective(objective_sum_);
  sums.set_optimum(optimum_sum_);
  sums.set_magnitude(magnitude_sum_);
  sums.set_relative(relative_sum_);
  sums.set_low(low_sum_);
  sums.set_high(high_sum_);
  sums.set_least_optimum(least_optimum_);
  sums.set_greatest_optimum(greatest_optimum_);
  sums.set_inexact(inexact_);
  return sums;
}

double MeanRegret::PerDecision(double sum) const {
  return decided_ > 0 ? sum / static_cast<double>(decided_) : 0;
}

std::optional<double> MeanRegret::total() const {
  return magnitude_sum_ > 0 ? std::optional(absolute_sum_ / magnitude_sum_) : std::nullopt;
}

std::optional<double> MeanRegret::mean() const {
  if (nonzero_optima_ == 0) return std::nullopt;
  return relative_sum_ / static_cast<double>(nonzero_optima_);
}

std::optional<v1::Interval> MeanRegret::interval() const {
  if (!inexact_) return std::nullopt;
  v1::Interval interval;
  interval.set_low(low_sum_ / static_cast<double>(nonzero_optima_));
  interval.set_high(high_sum_ / static_cast<double>(nonzero_optima_));
  return interval;
}

std::optional<double> MeanRegret::service_level() const {
  if (served_ == 0) return std::nullopt;
  return static_cast<double>(served_ - missed_) / static_cast<double>(served_);
}

bool MeanRegret::optima_near_zero() const {
  const double clearance = PerDecision(magnitude_sum_) / 20;
  return zero_optima() > 0 || (least_optimum_ < clearance && greatest_optimum_ > -clearance);
}

}  // namespace solvent
