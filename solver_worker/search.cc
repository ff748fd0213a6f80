#include "solver_worker/search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "solver_worker/numerics/domain.h"

namespace solvent {

double LargestMagnitude(Doubles values) {
  return std::transform_reduce(
      values.begin(), values.end(), 0.0, [](double a, double b) { return std::max(a, b); },
      [](double value) { return std::abs(value); });
}

Limits::Limits(const v1::SolveOptions& options, const std::atomic<bool>& cancelled)
    : cancelled_(cancelled),
      node_limit_(options.node_limit() > 0 ? options.node_limit()
                                           : std::numeric_limits<std::int64_t>::max()) {
  if (options.time_limit_seconds() > 0) {
    deadline_ = std::chrono::steady_clock::now() +
                std::chrono::duration_cast<std::chrono::nanoseconds>(
                    std::chrono::duration<double>(options.time_limit_seconds()));
  }
}

bool Limits::Interrupted() {
  if (cancelled_.load(std::memory_order_relaxed)) {
    fired_ = v1::LIMIT_CANCELLED;
  } else if (deadline_ && std::chrono::steady_clock::now() >= *deadline_) {
    fired_ = v1::LIMIT_TIME;
  }
  return fired_ == v1::LIMIT_CANCELLED || fired_ == v1::LIMIT_TIME;
}

bool Limits::Reached() {
  if (Interrupted()) return true;
  if (nodes_left() <= 0) fired_ = v1::LIMIT_NODES;
  return fired_ != v1::LIMIT_UNSPECIFIED;
}

Search::Search(const PreparedMilp& program, Doubles coefficients, const v1::SolveOptions& options,
               Limits& limits)
    : original_(program),
      limits_(limits),
      cost_(coefficients.begin(), coefficients.end()),
      relative_gap_(options.relative_gap()) {
  const double largest = LargestMagnitude(cost_);
  if (largest > 0) {
    // Unlike any_of, a count is vectorized.
    const bool wide = std::ranges::count_if(cost_, [&](double cost) {
                        return cost != 0 && std::abs(cost) < 0x1p-24 * largest;
                      }) > 0;
    scale_ = std::ldexp(1.0, std::min((wide ? 25 : 19) - std::ilogb(largest), 600));
  }
  absolute_gap_ = options.absolute_gap() * scale_;
  scale_ *= MinimizingSign(program.milp);
  for (double& cost : cost_) cost *= scale_;
  constant_ = program.milp.objective_constant() * scale_;
}

void Search::Restrict(v1::Milp tightened) {
  restriction_ = std::make_unique<const Restriction>(std::move(tightened));
  program_ = &restriction_->prepared;
}

// Unlike Dot, this may add in any order, and so need not wait for each sum.
double Search::ValueOf(Doubles point) const {
  return std::transform_reduce(cost_.begin(), cost_.end(), point.begin(), 0.0);
}

bool Search::Offer(Doubles point) {
  candidate_.assign(point.begin(), point.end());
  // Most points are of zeros and ones, and testing for that is quicker than rounding.
  const auto is_binary = [](double value) { return value * value == value; };
  if (std::ranges::count_if(point, is_binary) < std::ssize(point)) {
    for (const int j : original_.integers) candidate_[j] = std::rint(candidate_[j]);
  }
  for (size_t j = 0; j < candidate_.size(); ++j) {
    // Adding zero turns -0 into 0.
    candidate_[j] = std::min(std::max(candidate_[j], original_.lower[j]), original_.upper[j]) + 0.0;
  }
  const double value = ValueOf(candidate_);
  // An entry that is not finite shows in the value, even if it costs nothing.
  if (!std::isfinite(value) || !MeetsRows(original_.milp, candidate_)) return false;
  if (Improves(value)) {
    // With t = y and x <= 1e9 t, a point can meet each row within its tolerance and have x = 1000
    // at y = 0. The bounds that its integers imply show that.
    if (original_.strain.spreads_from_continuous && !original_.integers.empty()) {
      Domain domain(original_);
      if (!domain.FixIntegers(candidate_) || !domain.Admits(candidate_, /*mark=*/0)) return false;
    }
    cutoff_ = CutoffWith(value);
    incumbent_.swap(candidate_);
    incumbent_value_ = value;
  }
  return true;
}

bool Search::Matches(double claimed_value) const {
  // A variable may be off by its feasibility tolerance, and its cost is up to a million.
  constexpr double kSlack = 1;
  return incumbent_value_ <= claimed_value + kSlack + 1e-9 * std::abs(claimed_value);
}

double Search::CutoffWith(double value) const {
  if (!Improves(value)) return cutoff_;
  return value - std::max({kTolerance, absolute_gap_, relative_gap_ * std::abs(value + constant_)});
}

void Search::RaiseBound(double bound) { bound_ = std::max(bound_, bound); }

double Search::UnscaledBound(Verdict verdict) const {
  const double bound = verdict == Verdict::kProven ? std::max(bound_, cutoff_) : bound_;
  return std::min(bound, incumbent_value_) / scale_ + original_.milp.objective_constant();
}

}  // namespace solvent
