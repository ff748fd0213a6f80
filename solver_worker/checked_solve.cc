#include "solver_worker/checked_solve.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "CoinError.hpp"
#include "absl/strings/str_cat.h"
#include "solver_worker/duals.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/escalation.h"
#include "solver_worker/presolve/shift.h"
#include "solver_worker/search.h"

namespace solvent {
namespace {

// Why a search that no limit stopped has no answer.
std::string FailureDetail(const v1::Milp& milp, const PreparedMilp& tightened) {
  const std::string cause = DescribeStrain(tightened, milp, kCbcFineness);
  if (cause.empty()) return "no engine found an answer that passes the checks; rescale the rows";
  return absl::StrCat("no engine can prove an answer: ", cause);
}

bool IsLost(double cost, double largest) {
  return cost != 0 && std::abs(cost) < Search::kNegligibleShare * largest;
}

// Among thousands of predicted costs, a few come close to zero by chance. The engines still tell
// those apart to 1e-15 of the largest, which is enough unless the point's own costs are that small.
bool LosesCostsThatMatter(Doubles costs, Doubles point) {
  const double largest = LargestMagnitude(costs);
  // Unlike none_of, a count is vectorized.
  const auto lost =
      std::ranges::count_if(costs, [&](double cost) { return IsLost(cost, largest); });
  if (lost == 0) return false;
  constexpr int kCostsForEachByChance = 50;
  if (kCostsForEachByChance * lost > std::ssize(costs) - std::ranges::count(costs, 0)) return true;
  double paid = 0;
  double amount = 0;
  for (int j = 0; j < costs.size(); ++j) {
    paid += std::abs(costs[j] * point[j]);
    if (costs[j] != 0) amount += std::abs(point[j]);
  }
  return paid <= Search::kNegligibleShare * largest * amount;
}

class Solve {
 public:
  Solve(const v1::SolveOptions& options, Basis& basis, const std::atomic<bool>& cancelled)
      : options_(options), limits_(options, cancelled), basis_(basis) {}

  v1::SolveResult Run(const PreparedMilp& program, Doubles coefficients, Doubles incumbent) {
    const std::optional<ShiftedMilp> shifted =
        ShiftIntegers(program, coefficients, RelaxedOptimumIfLarge(program, coefficients));
    if (!shifted) return RunNearOrigin(program, coefficients, incumbent);
    std::vector<double> point(incumbent.begin(), incumbent.end());
    for (int j = 0; j < point.size(); ++j) point[j] -= shifted->origin[j];
    v1::SolveResult result =
        RunNearOrigin(PreparedMilp(shifted->milp, /*relax=*/false), coefficients, point);
    if (result.values().empty()) return result;
    point = shifted->origin;
    for (int j = 0; j < point.size(); ++j) point[j] += result.values(j);
    const bool is_tight = result.bound() == result.objective();
    SetPoint(program.milp, coefficients, point, result);
    if (is_tight) result.set_bound(result.objective());
    return result;
  }

 private:
  // An integer optimum tends to lie near that of the relaxation, which so makes a good origin.
  std::vector<double> RelaxedOptimumIfLarge(const PreparedMilp& program, Doubles coefficients) {
    if (program.strain.largest_integer <= kLargestIntegerForCbc) return {};
    const v1::SolveResult relaxed =
        SearchOnce(PreparedMilp(program.milp, /*relax=*/true), coefficients, {}, basis_);
    return {relaxed.values().begin(), relaxed.values().end()};
  }

  v1::SolveResult RunNearOrigin(const PreparedMilp& program, Doubles coefficients,
                                Doubles incumbent) {
    v1::SolveResult result = SearchOnce(program, coefficients, incumbent, basis_);
    if (result.status() == v1::SOLVE_STATUS_UNBOUNDED) result = ConfirmUnbounded(program, result);
    if (result.status() == v1::SOLVE_STATUS_OPTIMAL) {
      RefineSmallCosts(program.milp, coefficients, result);
    }
    if (result.status() == v1::SOLVE_STATUS_OPTIMAL && IsExact()) {
      result.set_bound(result.objective());
    }
    if (result.status() == v1::SOLVE_STATUS_INFEASIBLE &&
        IsFeasible(program.milp, incumbent, program.relax)) {
      result.set_status(v1::SOLVE_STATUS_FAILED);
      result.set_detail(
          "the program is infeasible by less than the tolerance that its incumbent meets");
    }
    result.set_nodes(limits_.nodes());
    result.set_work(limits_.work());
    return result;
  }

  bool IsExact() const { return options_.relative_gap() == 0 && options_.absolute_gap() == 0; }

  // UNBOUNDED here means only that the relaxation is.
  v1::SolveResult SearchOnce(const PreparedMilp& program, Doubles coefficients, Doubles incumbent,
                             Basis& basis) {
    v1::SolveResult result;
    if (program.infeasible) {
      result.set_status(v1::SOLVE_STATUS_INFEASIBLE);
      return result;
    }
    Search search(program, coefficients, options_, limits_);
    if (!incumbent.empty()) search.Offer(incumbent);
    search.set_basis(std::move(basis));
    const auto [verdict, tier] = Escalate(options_, search);
    basis = search.TakeBasis();
    result.set_tier(tier);

    if (verdict == Verdict::kUnboundedRelaxation) {
      result.set_status(v1::SOLVE_STATUS_UNBOUNDED);
    } else if (verdict == Verdict::kProven && !search.has_incumbent()) {
      result.set_status(v1::SOLVE_STATUS_INFEASIBLE);
    } else if (verdict == Verdict::kUndecided && !limits_.Reached()) {
      result.set_status(v1::SOLVE_STATUS_FAILED);
      result.set_detail(FailureDetail(program.milp, search.program()));
    } else {
      const bool proven = verdict == Verdict::kProven;
      result.set_status(proven ? v1::SOLVE_STATUS_OPTIMAL : v1::SOLVE_STATUS_LIMIT);
      if (!proven) result.set_limit(limits_.fired());
      result.set_bound(search.UnscaledBound(verdict));
      if (search.has_incumbent()) SetPoint(program.milp, coefficients, search.incumbent(), result);
    }
    return result;
  }

  static void SetPoint(const v1::Milp& milp, Doubles coefficients, Doubles point,
                       v1::SolveResult& result) {
    result.mutable_values()->Assign(point.begin(), point.end());
    result.set_objective(Dot(coefficients, point) + milp.objective_constant());
  }

  // With an unbounded relaxation, a program is unbounded if it has any point at all.
  v1::SolveResult ConfirmUnbounded(const PreparedMilp& program, const v1::SolveResult& unbounded) {
    Basis no_start;
    v1::SolveResult any_point =
        SearchOnce(program, std::vector<double>(program.variables()), {}, no_start);
    if (!any_point.values().empty()) return unbounded;
    if (any_point.status() == v1::SOLVE_STATUS_LIMIT) {
      any_point.set_bound(-MinimizingSign(program.milp) * kInfinity);
    }
    return any_point;
  }

  // A cost that is over 1e10 times another pushes that one below the tolerances. So hold the large
  // costs' total where it is, by a row, and optimize the small ones on their own scale.
  void RefineSmallCosts(const v1::Milp& milp, Doubles coefficients, v1::SolveResult& result) {
    std::vector<double> remaining;
    std::optional<v1::Milp> held;
    Basis basis;
    for (Doubles costs = coefficients;; costs = remaining) {
      if (!LosesCostsThatMatter(costs, View(result.values()))) return;
      const double largest = LargestMagnitude(costs);
      if (!held) {
        remaining.assign(costs.begin(), costs.end());
        held.emplace(milp).clear_row_names();
        basis = basis_;
      }
      const double row_scale = MinimizingSign(milp) * std::ldexp(1.0, -std::ilogb(largest));
      std::vector<Term> large;
      double total = 0;
      for (int j = 0; j < remaining.size(); ++j) {
        if (remaining[j] == 0 || IsLost(remaining[j], largest)) continue;
        large.push_back({j, row_scale * std::exchange(remaining[j], 0)});
        total += large.back().value * result.values(j);
      }
      AddConstraint(-kInfinity, large, total, *held);
      if (!basis.empty()) basis.push_back(BasisStatus::kBasic);
      const v1::SolveResult refined = SearchOnce(PreparedMilp(*held, options_.relax()), remaining,
                                                 View(result.values()), basis);
      if (refined.status() == v1::SOLVE_STATUS_LIMIT ||
          refined.status() == v1::SOLVE_STATUS_UNBOUNDED) {
        result.set_status(refined.status());
        result.set_limit(refined.limit());
        if (refined.status() == v1::SOLVE_STATUS_UNBOUNDED) result.clear_values();
        return;
      }
      if (refined.values().empty()) return;
      // By differences, since the totals would round the small costs away again.
      double change = 0;
      for (int j = 0; j < remaining.size(); ++j) {
        change += coefficients[j] * (refined.values(j) - result.values(j));
      }
      if (MinimizingSign(milp) * change < 0)
        SetPoint(milp, coefficients, View(refined.values()), result);
    }
  }

  const v1::SolveOptions& options_;
  Limits limits_;
  Basis& basis_;
};

}  // namespace

v1::SolveResult CheckedSolve(const PreparedMilp& program, const v1::Objective& objective,
                             const v1::SolveOptions& options, Basis& basis,
                             const std::atomic<bool>& cancelled) {
  try {
    const Doubles coefficients = View(objective.coefficients());
    DualSolution dual;
    if (options.return_duals())
      dual = SolveForDuals(program, coefficients, options, basis, cancelled);
    v1::SolveResult result =
        Solve(options, basis, cancelled).Run(program, coefficients, View(objective.incumbent()));
    dual.AddTo(result);
    return result;
  } catch (const CoinError& error) {
    v1::SolveResult result;
    result.set_status(v1::SOLVE_STATUS_FAILED);
    result.set_detail(absl::StrCat("CBC failed in ", error.methodName(), ": ", error.message()));
    return result;
  }
}

}  // namespace solvent
