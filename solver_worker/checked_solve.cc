#include "solver_worker/checked_solve.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "CoinError.hpp"
#include "absl/strings/str_cat.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/search.h"

namespace solvent {
namespace {

// Costs below this share of the largest come near Clp's tolerances once scaled.
constexpr double kNegligibleShare = 0x1p-24;

struct Tier {
  v1::Tier name;
  Verdict (*solve)(Search&);
};

constexpr std::array<Tier, 4> kAutoTiers = {{{v1::TIER_KNAPSACK, SolveKnapsack},
                                             {v1::TIER_NETWORK_FLOW, SolveNetworkFlow},
                                             {v1::TIER_DEPTH_FIRST, SolveDepthFirst},
                                             {v1::TIER_FULL_CBC, SolveWithFullCbc}}};
constexpr std::array<Tier, 2> kCbcTiers = {
    {{v1::TIER_LIGHT_CBC, SolveWithLightCbc}, {v1::TIER_FULL_CBC, SolveWithFullCbc}}};

std::span<const Tier> TiersOf(v1::Engine engine) {
  if (engine == v1::ENGINE_CBC) return kCbcTiers;
  return engine == v1::ENGINE_GENERAL ? std::span(kAutoTiers).last(2)
                                      : std::span<const Tier>(kAutoTiers);
}

class Solve {
 public:
  Solve(const v1::SolveOptions& options, const std::atomic<bool>& cancelled)
      : options_(options), limits_(options, cancelled) {}

  v1::SolveResult Run(const PreparedMilp& program, Doubles coefficients, Doubles incumbent) {
    v1::SolveResult result = Escalate(program, coefficients, incumbent);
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
    return result;
  }

 private:
  bool IsExact() const { return options_.relative_gap() == 0 && options_.absolute_gap() == 0; }

  // UNBOUNDED here means only that the relaxation is.
  v1::SolveResult Escalate(const PreparedMilp& program, Doubles coefficients, Doubles incumbent) {
    v1::SolveResult result;
    if (program.infeasible) {
      result.set_status(v1::SOLVE_STATUS_INFEASIBLE);
      return result;
    }
    Search search(program, coefficients, options_, limits_);
    if (!incumbent.empty()) search.Offer(incumbent);
    Verdict verdict = Verdict::kUndecided;
    for (const Tier& tier : TiersOf(options_.engine())) {
      if (verdict != Verdict::kUndecided || limits_.Reached()) break;
      result.set_tier(tier.name);
      verdict = tier.solve(search);
    }

    if (verdict == Verdict::kUnboundedRelaxation) {
      result.set_status(v1::SOLVE_STATUS_UNBOUNDED);
    } else if (verdict == Verdict::kProven && !search.has_incumbent()) {
      result.set_status(v1::SOLVE_STATUS_INFEASIBLE);
    } else if (verdict == Verdict::kUndecided && !limits_.Reached()) {
      result.set_status(v1::SOLVE_STATUS_FAILED);
      result.set_detail(
          "no engine found an answer that passes the checks; rescale the rows or "
          "use a smaller big-M");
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
    v1::SolveResult any_point = Escalate(program, std::vector<double>(program.variables()), {});
    if (!any_point.values().empty()) return unbounded;
    if (any_point.status() == v1::SOLVE_STATUS_LIMIT) {
      any_point.set_bound(-MinimizingSign(program.milp) * kInfinity);
    }
    return any_point;
  }

  // One huge cost, such as a penalty, pushes the others below the tolerances. So hold the large
  // costs' total where it is, by a row, and optimize the small ones on their own scale.
  void RefineSmallCosts(const v1::Milp& milp, Doubles coefficients, v1::SolveResult& result) {
    const auto is_lost = [](double cost, double largest) {
      return cost != 0 && std::abs(cost) < kNegligibleShare * largest;
    };
    std::vector<double> remaining;
    std::optional<v1::Milp> held;
    for (Doubles costs = coefficients;; costs = remaining) {
      const double largest = LargestMagnitude(costs);
      // Unlike none_of, a count is vectorized.
      if (std::ranges::count_if(costs, [&](double cost) { return is_lost(cost, largest); }) == 0)
        return;
      if (!held) {
        remaining.assign(costs.begin(), costs.end());
        held.emplace(milp).clear_row_names();
      }
      const double row_scale = MinimizingSign(milp) * std::ldexp(1.0, -std::ilogb(largest));
      std::vector<Term> large;
      double total = 0;
      for (int j = 0; j < remaining.size(); ++j) {
        if (remaining[j] == 0 || is_lost(remaining[j], largest)) continue;
        large.push_back({j, row_scale * std::exchange(remaining[j], 0)});
        total += large.back().value * result.values(j);
      }
      AddConstraint(-kInfinity, large, total, *held);
      const v1::SolveResult refined =
          Escalate(PreparedMilp(*held, options_.relax()), remaining, View(result.values()));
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
};

}  // namespace

v1::SolveResult CheckedSolve(const PreparedMilp& program, const v1::Objective& objective,
                             const v1::SolveOptions& options, const std::atomic<bool>& cancelled) {
  try {
    return Solve(options, cancelled)
        .Run(program, View(objective.coefficients()), View(objective.incumbent()));
  } catch (const CoinError& error) {
    v1::SolveResult result;
    result.set_status(v1::SOLVE_STATUS_FAILED);
    result.set_detail(absl::StrCat("CBC failed in ", error.methodName(), ": ", error.message()));
    return result;
  }
}

}  // namespace solvent
