#include "solver_worker/escalation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "solver_worker/engines/engines.h"
#include "solver_worker/tightening.h"

namespace solvent {
namespace {

// The largest big-M ratios that CBC and our own searches, and that HiGHS, are trusted with. As
// they are set up here, both gave right optima on seeded families at ten times these ratios; HiGHS
// gave wrong ones at 1e9.
constexpr double kLargestBigMForCbc = 1e4;
constexpr double kLargestBigMForHighs = 1e7;

struct Tier {
  v1::Tier name;
  Verdict (*solve)(Search&);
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

class Escalator {
 public:
  Escalator(const v1::SolveOptions& options, Search& search) : options_(options), search_(search) {}

  Escalation Run() && {
    if (search_.program().big_m.row < 0 || TameBigM()) RunTiers();
    return outcome_;
  }

 private:
  bool Ended() { return outcome_.verdict != Verdict::kUndecided || search_.limits().Reached(); }

  void RunTiers() {
    const std::span<const Tier> tiers = TiersOf(options_.engine());
    const auto fallback = tiers.end() - 1;
    const auto first =
        std::ranges::find(tiers.begin(), fallback, options_.first_tier(), &Tier::name);
    for (auto tier = tiers.begin(); tier != tiers.end() && !Ended(); ++tier) {
      // However slow the simplex method is from a cold start, it is the one to use a warm one.
      const bool has_start = tier->name == v1::TIER_SIMPLEX && !search_.basis().empty();
      if (first != fallback && tier < first && !has_start) continue;
      outcome_ = {tier->solve(search_), tier->name};
    }
  }

  // Tightens the program, unless that was last done with the same incumbent.
  double TightenedRatio() {
    if (std::exchange(tightened_for_, search_.incumbent_value()) != search_.incumbent_value())
      search_.Restrict(Tighten(search_.program(), search_.cost(), search_.incumbent_value()));
    return search_.program().big_m.ratio;
  }

  // `effort` is nodes times the size of the program.
  void SearchExactly(std::int64_t effort, std::int64_t most_nodes, bool until_first_point) {
    const PreparedMilp& program = search_.program();
    const std::int64_t size = program.variables() + std::ssize(program.entry_values);
    outcome_ = {SolveWithExactBigM(search_, std::min(effort / size, most_nodes), until_first_point),
                v1::TIER_BIG_M};
  }

  // An M of 1e9 is harmless where the quantities that it switches are counted in millions too.
  bool IncumbentIsOnTheScaleOfM() const {
    if (!search_.has_incumbent()) return false;
    const PreparedMilp& program = search_.program();
    double quantity = 0;
    for (const int j : program.integers) {
      program.ForEachInColumn(j, [&](int row, double entry) {
        const double unit = program.UnitOf(row);
        if (std::abs(entry) <= kLargestBigMForHighs * unit) return;
        ForEachEntry(program.milp.matrix(), row, [&](int other, double value) {
          if (std::abs(value) < kSmallestBigM * unit)
            quantity = std::max(quantity, std::abs(value * search_.incumbent()[other]) / unit);
        });
      });
    }
    return program.big_m.ratio <= kLargestBigMForCbc * quantity;
  }

  // Each better incumbent bounds the variables more tightly, and so shrinks the big-M entries. This
  // looks for points by ever dearer means until some engine can be trusted with what is left.
  // Returns whether that is so of the ordinary tiers; otherwise the outcome is final.
  bool TameBigM() {
    constexpr std::int64_t kBriefEffort = 1'000'000;
    constexpr std::int64_t kBriefNodes = 1000;
    constexpr std::int64_t kLastEffort = 30'000'000;
    constexpr std::int64_t kLastNodes = 200'000;
    for (const bool until_first_point : {true, false}) {
      if (TightenedRatio() <= kLargestBigMForCbc) return true;
      if (until_first_point && search_.has_incumbent()) continue;
      SearchExactly(kBriefEffort, kBriefNodes, until_first_point);
      if (Ended()) return false;
    }
    if (TightenedRatio() > kLargestBigMForHighs) {
      const bool claims_optimum = AskHighsForPoint(search_);
      outcome_ = {
          claims_optimum && IncumbentIsOnTheScaleOfM() ? Verdict::kProven : Verdict::kUndecided,
          v1::TIER_HIGHS};
      if (Ended()) return false;
    }
    if (TightenedRatio() <= kLargestBigMForCbc) return true;
    if (TightenedRatio() <= kLargestBigMForHighs || IncumbentIsOnTheScaleOfM())
      outcome_ = {SolveWithHighs(search_), v1::TIER_HIGHS};
    if (!Ended()) SearchExactly(kLastEffort, kLastNodes, /*until_first_point=*/false);
    return false;
  }

  const v1::SolveOptions& options_;
  Search& search_;
  Escalation outcome_;
  double tightened_for_ = -kInfinity;
};

}  // namespace

Escalation Escalate(const v1::SolveOptions& options, Search& search) {
  return Escalator(options, search).Run();
}

}  // namespace solvent
