#include "solver_worker/escalation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "solver_worker/engines/engines.h"
#include "solver_worker/presolve/tightening.h"

namespace solvent {
namespace {

struct Tier {
  v1::Tier name;
  Verdict (*solve)(Search&);

  bool HasTolerances() const { return name != v1::TIER_KNAPSACK && name != v1::TIER_NETWORK_FLOW; }
  bool HasCbcCuts() const { return name == v1::TIER_FULL_CBC; }
  double resolution() const { return name == v1::TIER_HIGHS ? kHighsResolution : kCbcResolution; }
  double largest_integer() const {
    return name == v1::TIER_HIGHS ? kLargestIntegerForHighs : kLargestIntegerForCbc;
  }
};

// Each list ends with the other general solver, for what its own cannot get past the checks.
constexpr std::array<Tier, 7> kAutoTiers = {{{v1::TIER_KNAPSACK, SolveKnapsack},
                                             {v1::TIER_NETWORK_FLOW, SolveNetworkFlow},
                                             {v1::TIER_SIMPLEX, SolveWithSimplex},
                                             {v1::TIER_DEPTH_FIRST, SolveDepthFirst},
                                             {v1::TIER_FULL_CBC, SolveWithBudgetedCbc},
                                             {v1::TIER_HIGHS, SolveWithHighsAfterSimplex},
                                             {v1::TIER_FULL_CBC, SolveWithFullCbc}}};
constexpr std::array<Tier, 4> kCbcTiers = {{{v1::TIER_SIMPLEX, SolveWithSimplex},
                                            {v1::TIER_LIGHT_CBC, SolveWithLightCbc},
                                            {v1::TIER_FULL_CBC, SolveWithFullCbc},
                                            {v1::TIER_HIGHS, SolveWithHighs}}};
constexpr std::array<Tier, 2> kHighsTiers = {
    {{v1::TIER_HIGHS, SolveWithHighs}, {v1::TIER_FULL_CBC, SolveWithFullCbc}}};

std::span<const Tier> TiersOf(v1::Engine engine) {
  if (engine == v1::ENGINE_CBC) return kCbcTiers;
  if (engine == v1::ENGINE_HIGHS) return kHighsTiers;
  return std::span(kAutoTiers).subspan(engine == v1::ENGINE_GENERAL ? 2 : 0);
}

// The exact search's budgets. Effort is nodes times the size of the program.
struct ExactBudget {
  std::int64_t effort;
  std::int64_t most_nodes;
};
constexpr ExactBudget kBrief = {1'000'000, 20'000};
constexpr ExactBudget kLast = {30'000'000, 200'000};

// Holds every engine to one rule: its claim counts only where its tolerances can decide the
// program. What no engine can decide goes to the exact search.
class Escalator {
 public:
  Escalator(const v1::SolveOptions& options, Search& search)
      : options_(options), tiers_(TiersOf(options.engine())), search_(search) {}

  Escalation Run() && {
    if (is_integer() && !program().knapsack_row) ShrinkSpread();
    const auto fallback = tiers_.end() - 1;
    const auto first =
        std::ranges::find(tiers_.begin(), fallback, options_.first_tier(), &Tier::name);
    for (auto tier = tiers_.begin(); tier != tiers_.end() && !Ended(); ++tier) {
      // However slow the simplex method is from a cold start, it is the one to use a warm one.
      const bool has_start = tier->name == v1::TIER_SIMPLEX && !search_.basis().empty();
      if (first == fallback || tier >= first || has_start) Try(*tier);
    }
    if (!Ended() && !program().relax) SearchExactly(kLast);
    return outcome_;
  }

 private:
  const PreparedMilp& program() const { return search_.program(); }
  bool is_integer() const { return !program().integers.empty(); }
  bool Ended() { return outcome_.verdict != Verdict::kUndecided || search_.limits().Reached(); }

  // Tightens the program, unless that was last done with the same incumbent.
  double TightenedSpread() {
    if (std::exchange(tightened_for_, search_.incumbent_value()) != search_.incumbent_value())
      search_.Restrict(Tighten(program(), search_.cost(), search_.incumbent_value()));
    return program().strain.spread;
  }

  void SearchExactly(const ExactBudget& budget, bool until_first_point = false) {
    const std::int64_t size = 1 + program().variables() + std::ssize(program().entry_values);
    const std::int64_t nodes = std::clamp<std::int64_t>(budget.effort / size, 1, budget.most_nodes);
    outcome_ = {SolveExactly(search_, nodes, until_first_point), v1::TIER_BIG_M};
    has_weighed_exact_search_ |= !until_first_point;
  }

  // Each better incumbent bounds the variables more tightly, and so shrinks the big-M entries. This
  // looks for points by ever more expensive means, until some engine can be trusted with the rest.
  void ShrinkSpread() {
    if (program().well_scaled && program().strain.spread < kCbcResolution / 10) return;
    for (const bool until_first_point : {true, false}) {
      if (TightenedSpread() <= kCbcResolution) return;
      if (until_first_point && search_.has_incumbent()) continue;
      SearchExactly(kBrief, until_first_point);
      if (Ended()) return;
    }
    if (TightenedSpread() > kHighsResolution) AskHighsForPoint(search_);
    TightenedSpread();
  }

  // A small program is quick to prove, so one that only comes near the tolerances is proved too.
  bool DeservesProof() const {
    const Strain& strain = program().strain;
    if (!FitsTableau(program())) return false;
    if (!is_integer()) return strain.spread > kHighsResolution;
    if (strain.largest_integer > kLargestIntegerForCbc) return true;
    // The depth-first search proves its own verdicts on a small program, and is quicker.
    const bool has_depth_first =
        std::ranges::find(tiers_, v1::TIER_DEPTH_FIRST, &Tier::name) != tiers_.end();
    if (has_depth_first && SuitsUnscaledDualSimplex(search_)) return false;
    return strain.spreads_from_continuous || strain.largest_integer > kLargestIntegerForCbc / 100 ||
           HasFineRow(program(), kCbcFineness);
  }

  // In a linear program an error within the tolerances moves no integer, and so stays small.
  bool CanDecideSpread(const Tier& tier) const {
    if (!is_integer() || program().strain.spread <= tier.resolution()) return true;
    return tier.name == v1::TIER_HIGHS && search_.has_incumbent() &&
           SpreadAt(program(), search_.incumbent(), tier.resolution()) <= kCbcResolution;
  }

  // Wide bounds do no harm where the optimum lies near zero.
  bool CanDecideIntegers(const Tier& tier) const {
    if (!search_.has_incumbent()) return program().strain.largest_integer <= tier.largest_integer();
    return std::ranges::all_of(program().integers, [&](int j) {
      return std::abs(search_.incumbent()[j]) <= tier.largest_integer() ||
             program().lower[j] == program().upper[j];
    });
  }

  void Try(const Tier& tier) {
    if (!tier.HasTolerances()) {
      outcome_ = {tier.solve(search_), tier.name};
      return;
    }
    if (!std::exchange(has_weighed_exact_search_, true) && DeservesProof()) SearchExactly(kBrief);
    if (Ended() || !CanDecideSpread(tier)) return;
    if (tier.HasCbcCuts() && is_integer() && HasFineRow(program(), kCbcFineness)) return;
    const double bound = search_.bound();
    outcome_ = {tier.solve(search_), tier.name};
    if (outcome_.verdict == Verdict::kUnboundedRelaxation ||
        (CanDecideSpread(tier) && CanDecideIntegers(tier))) {
      return;
    }
    outcome_.verdict = Verdict::kUndecided;
    search_.LowerBoundTo(bound);
  }

  const v1::SolveOptions& options_;
  const std::span<const Tier> tiers_;
  Search& search_;
  Escalation outcome_;
  double tightened_for_ = -kInfinity;
  bool has_weighed_exact_search_ = false;
};

}  // namespace

Escalation Escalate(const v1::SolveOptions& options, Search& search) {
  return Escalator(options, search).Run();
}

}  // namespace solvent
