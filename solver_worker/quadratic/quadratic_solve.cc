#include "solver_worker/quadratic/quadratic_solve.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/quadratic.h"
#include "solver_worker/checked_solve.h"
#include "solver_worker/quadratic/continuous.h"
#include "solver_worker/quadratic/tangents.h"

namespace solvent {
namespace {

constexpr int kMostRounds = 500;
// As a share of the objective's terms, the gap that counts as none.
constexpr double kClosedGap = 1e-7;

class QuadraticSolve {
 public:
  QuadraticSolve(const v1::Milp& milp, Doubles coefficients, const v1::SolveOptions& options,
                 const std::atomic<bool>& cancelled)
      : milp_(milp),
        coefficients_(coefficients),
        options_(options),
        cancelled_(cancelled),
        limits_(options, cancelled),
        sign_(MinimizingSign(milp)) {
    for (int j = 0; j < VariableCount(milp) && !options.relax(); ++j) {
      if (milp.integer(j)) integers_.push_back(j);
    }
  }

  v1::SolveResult Run(Doubles incumbent) && {
    const std::optional<ContinuousOptimum> relaxed = SolveContinuous(milp_, coefficients_, limits_);
    if (relaxed) bound_ = LossAt(relaxed->point);
    if (relaxed && Offer(relaxed->point)) {
      result_.set_tier(relaxed->tier);
      if (options_.return_duals() && integers_.empty())
        result_.mutable_duals()->Assign(relaxed->duals.begin(), relaxed->duals.end());
      return End(v1::SOLVE_STATUS_OPTIMAL);
    }
    result_.set_tier(v1::TIER_OUTER_APPROXIMATION);
    Offer(incumbent);
    if (!relaxed) {
      if (const std::optional<v1::SolveStatus> status = FindWhetherOptimumExists())
        return End(*status);
    }
    // A first point may be of another size than the optimum, and so give the tangents poor units.
    std::optional<v1::SolveStatus> status =
        Approximate(relaxed ? relaxed->point : best_, /*is_last=*/false);
    if (!status) status = Approximate(best_, /*is_last=*/true);
    if (!status)
      result_.set_detail(
          "no answer to the quadratic program can be proven; allow a gap, or rescale it");
    return End(status.value_or(v1::SOLVE_STATUS_FAILED));
  }

 private:
  // The objective to minimize.
  double LossAt(Doubles point) const { return sign_ * ObjectiveAt(milp_, coefficients_, point); }

  // Keeps a point if it is the best so far. Returns whether it is feasible.
  bool Offer(Doubles point) {
    if (!IsFeasible(milp_, point, options_.relax())) return false;
    if (const double loss = LossAt(point); loss < least_) {
      least_ = loss;
      best_.assign(point.begin(), point.end());
    }
    return true;
  }

  // Solves for a linear program's own objective, within what is left of the limits.
  v1::SolveResult SolveLinear(const v1::Milp& linear, v1::SolveOptions options) {
    v1::SolveResult result;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (limits_.Reached()) {
      result.set_status(v1::SOLVE_STATUS_LIMIT);
      result.set_limit(limits_.fired());
      result.set_bound(-sign_ * kInfinity);
    } else {
      if (options.node_limit() > 0) options.set_node_limit(limits_.nodes_left());
      if (options.time_limit_seconds() > 0)
        options.set_time_limit_seconds(
            std::max(options.time_limit_seconds() - elapsed.count(), 1e-6));
      options.clear_return_duals();
      v1::Objective objective;
      *objective.mutable_coefficients() = linear.objective();
      Basis basis;
      result = CheckedSolve(PreparedMilp(linear, options.relax()), objective, options, basis,
                            cancelled_);
    }
    limits_.CountNodes(result.nodes());
    limits_.CountWork(result.work() + linear.matrix().values_size() / 10);
    result_.set_limit(result.limit());
    result_.set_detail(result.detail());
    return result;
  }

  // Returns how the solve ends, unless the program has an optimum. A feasible point is known then.
  std::optional<v1::SolveStatus> FindWhetherOptimumExists() {
    if (best_.empty()) {
      v1::Milp any_point = milp_;
      any_point.clear_quadratic();
      std::ranges::fill(*any_point.mutable_objective(), 0);
      const v1::SolveResult found = SolveLinear(any_point, options_);
      if (!Offer(View(found.values()))) return found.status();
    }
    v1::SolveOptions exact;
    exact.set_time_limit_seconds(options_.time_limit_seconds());
    const v1::SolveResult steepest = SolveLinear(DirectionProgram(milp_, coefficients_), exact);
    if (steepest.status() != v1::SOLVE_STATUS_OPTIMAL) return steepest.status();
    if (sign_ * steepest.objective() < -1e-8 * LargestMagnitude(coefficients_))
      return v1::SOLVE_STATUS_UNBOUNDED;
    return std::nullopt;
  }

  bool IsClosed(double share = kClosedGap) const {
    if (best_.empty()) return false;
    const double size = SizeOfObjective(milp_, coefficients_, best_);
    return least_ - bound_ <= std::max({share * size, options_.absolute_gap(),
                                        options_.relative_gap() * std::abs(least_)});
  }

  // The tangents at the best point with the same integers make the bound exact for those integers.
  void CompleteIntegers(Doubles point, TangentProgram& tangents) {
    if (integers_.empty() || integers_.size() == point.size()) return;
    v1::Milp fixed = milp_;
    std::vector<double> values;
    for (const int j : integers_) {
      fixed.set_variable_lower(j, point[j]);
      fixed.set_variable_upper(j, point[j]);
      values.push_back(point[j]);
    }
    if (!completed_.insert(values).second) return;
    std::optional<ContinuousOptimum> best = SolveContinuous(fixed, coefficients_, limits_);
    if (!best) return;
    for (const int j : integers_) best->point[j] = point[j];
    Offer(best->point);
    tangents.Touch(best->point);
  }

  // Returns nothing if the tangents cannot close the gap. A feasible point is known then.
  std::optional<v1::SolveStatus> Approximate(Doubles typical, bool is_last) {
    TangentProgram tangents(milp_, coefficients_, typical);
    if (!best_.empty()) tangents.Touch(best_);
    // Each master leaves half of a gap to the tangents.
    v1::SolveOptions options = options_;
    options.set_relative_gap(options.relative_gap() / 2);
    options.set_absolute_gap(options.absolute_gap() / 2);
    double fence = 1;
    for (int round = 0; round < kMostRounds; ++round) {
      const v1::SolveResult master = SolveLinear(tangents.milp(), options);
      if (master.status() == v1::SOLVE_STATUS_UNBOUNDED && fence < 1e6) {
        tangents.Fence(fence *= 10);
        continue;
      }
      if (master.status() == v1::SOLVE_STATUS_INFEASIBLE && best_.empty()) return master.status();
      if (master.status() != v1::SOLVE_STATUS_OPTIMAL && master.status() != v1::SOLVE_STATUS_LIMIT)
        break;
      bound_ = std::max(bound_, sign_ * master.bound());
      const int rows = RowCount(tangents.milp());
      if (!master.values().empty()) {
        const Doubles point = View(master.values()).first(VariableCount(milp_));
        CompleteIntegers(point, tangents);
        Offer(point);
        tangents.Touch(point);
      }
      if (IsClosed()) return v1::SOLVE_STATUS_OPTIMAL;
      if (master.status() == v1::SOLVE_STATUS_LIMIT) return master.status();
      if (RowCount(tangents.milp()) > rows) continue;
      // The master is as exact at its optimum as the engines' tolerances allow.
      if (IsClosed(10 * kClosedGap) || (is_last && least_ - bound_ <= tangents.resolution()))
        return v1::SOLVE_STATUS_OPTIMAL;
      break;
    }
    return best_.empty() ? std::optional(v1::SOLVE_STATUS_FAILED) : std::nullopt;
  }

  v1::SolveResult End(v1::SolveStatus status) {
    result_.set_status(status);
    result_.set_nodes(limits_.nodes());
    result_.set_work(limits_.work());
    if (status != v1::SOLVE_STATUS_LIMIT) result_.clear_limit();
    if (status != v1::SOLVE_STATUS_OPTIMAL && status != v1::SOLVE_STATUS_LIMIT)
      return std::move(result_);
    const bool is_exact = options_.relative_gap() == 0 && options_.absolute_gap() == 0;
    result_.set_bound(sign_ * (status == v1::SOLVE_STATUS_OPTIMAL && is_exact
                                   ? least_
                                   : std::min(bound_, least_)));
    if (best_.empty()) return std::move(result_);
    result_.mutable_values()->Assign(best_.begin(), best_.end());
    result_.set_objective(sign_ * least_);
    return std::move(result_);
  }

  const v1::Milp& milp_;
  const Doubles coefficients_;
  const v1::SolveOptions& options_;
  const std::atomic<bool>& cancelled_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Limits limits_;
  const double sign_;
  std::vector<int> integers_;
  // The values of the integers for which the other variables have been optimized.
  std::set<std::vector<double>> completed_;
  std::vector<double> best_;
  // These two are of the objective to minimize.
  double least_ = kInfinity;
  double bound_ = -kInfinity;
  v1::SolveResult result_;
};

}  // namespace

v1::SolveResult SolveQuadratic(const v1::Milp& milp, const v1::Objective& objective,
                               const v1::SolveOptions& options,
                               const std::atomic<bool>& cancelled) {
  return QuadraticSolve(milp, View(objective.coefficients()), options, cancelled)
      .Run(View(objective.incumbent()));
}

}  // namespace solvent
