#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "solver_worker/engines/engines.h"
#include "solver_worker/engines/node_lp.h"
#include "solver_worker/engines/rounding.h"

namespace solvent {
namespace {

// A node costs roughly the size of the program. A small program gets many nodes, and a large one
// few, since cuts will serve it better.
constexpr std::int64_t kMostNodes = 5000;
constexpr std::int64_t kNodesTimesSize = 3'000'000;
// For programs whose nodes take many iterations each.
constexpr std::int64_t kMostWork = 40'000;

class DepthFirstSearch {
 public:
  DepthFirstSearch(Search& search, NodeLp& lp)
      : search_(search), program_(search.program()), lp_(lp) {}

  Verdict Run() {
    const std::int64_t size = program_.variables() + std::ssize(program_.entry_values);
    const std::int64_t budget = std::clamp<std::int64_t>(kNodesTimesSize / size, 1, kMostNodes);
    const std::int64_t most_work = search_.limits().work() + kMostWork;
    for (std::int64_t node = 0; node < budget && !search_.limits().Reached(); ++node) {
      if (search_.limits().work() > most_work) break;
      if (node > 0) search_.limits().CountNodes(1);
      search_.limits().CountWork(2 + program_.variables() / 10);
      if (!Visit(node == 0)) return Verdict::kUndecided;
      // A claim of infeasibility cannot be checked, so it is left for CBC to confirm.
      if (!EnterNextBranch())
        return search_.has_incumbent() ? Verdict::kProven : Verdict::kUndecided;
    }
    return Verdict::kUndecided;
  }

 private:
  struct Bounds {
    int variable;
    double lower;
    double upper;
  };
  struct Branch {
    Bounds bounds;
    double parent_value;
    size_t trail_size;
  };

  // Solves the current node and adds its branches. Returns false on numerical trouble.
  bool Visit(bool is_root) {
    const NodeLp::Outcome outcome = lp_.Solve(search_.cutoff());
    if (outcome != NodeLp::Outcome::kOptimal) return outcome == NodeLp::Outcome::kPruned;
    const Doubles point = lp_.point();
    const double value = Dot(search_.cost(), point);
    if (is_root) search_.RaiseBound(value);
    if (value >= search_.cutoff()) return true;
    const int variable = ChooseVariable(point);
    if (variable < 0) return search_.Offer(point) && search_.Matches(value);
    OfferRounded(point, search_);
    if (value >= search_.cutoff()) return true;

    const double floor = std::floor(point[variable]);
    Bounds first{variable, floor + 1, lp_.upper()[variable]};
    Bounds second{variable, lp_.lower()[variable], floor};
    if (first.lower > first.upper || second.lower > second.upper) return false;
    if (point[variable] - floor < 0.5) std::swap(first, second);
    FixByReducedCost(point, search_.cutoff() - value);
    open_.push_back({second, value, trail_.size()});
    open_.push_back({first, value, trail_.size()});
    return true;
  }

  // The fractional variable with the most cost at stake, or -1.
  int ChooseVariable(Doubles point) const {
    int best = -1;
    double best_score = 0;
    for (const int j : program_.integers) {
      const double fractionality = Fractionality(point[j]);
      if (fractionality <= kIntegerTolerance) continue;
      const double score = fractionality * (1 + std::abs(search_.cost()[j]));
      if (score > best_score) {
        best = j;
        best_score = score;
      }
    }
    return best;
  }

  // Fixes variables that cannot leave their bound without costing more than `gap`.
  void FixByReducedCost(Doubles point, double gap) {
    const Doubles reduced_cost = lp_.reduced_costs();
    const Doubles lowers = lp_.lower();
    const Doubles uppers = lp_.upper();
    for (const int j : program_.integers) {
      const double lower = lowers[j];
      const double upper = uppers[j];
      if (lower == upper) continue;
      if (reduced_cost[j] > gap && point[j] == lower) Restrict({j, lower, lower});
      if (reduced_cost[j] < -gap && point[j] == upper) Restrict({j, upper, upper});
    }
  }

  bool EnterNextBranch() {
    while (!open_.empty() && open_.back().parent_value >= search_.cutoff()) open_.pop_back();
    if (open_.empty()) return false;
    const Branch branch = open_.back();
    open_.pop_back();
    for (; trail_.size() > branch.trail_size; trail_.pop_back()) Apply(trail_.back());
    Restrict(branch.bounds);
    return true;
  }

  void Restrict(const Bounds& bounds) {
    const int j = bounds.variable;
    trail_.push_back({j, lp_.lower()[j], lp_.upper()[j]});
    Apply(bounds);
  }

  void Apply(const Bounds& bounds) { lp_.SetBounds(bounds.variable, bounds.lower, bounds.upper); }

  Search& search_;
  const PreparedMilp& program_;
  NodeLp& lp_;
  std::vector<Branch> open_;
  // The bounds to restore on the way back up.
  std::vector<Bounds> trail_;
};

}  // namespace

Verdict SolveDepthFirst(Search& search) {
  if (!SuitsUnscaledDualSimplex(search)) return Verdict::kUndecided;
  const bool small = FitsTableau(search.program());
  // The simplex tier has given up on the root, so it is beyond this one too.
  if (!small && !search.has_bound()) return Verdict::kUndecided;
  return DepthFirstSearch(search, *(small ? MakeTableauNodeLp(search) : MakeClpNodeLp(search)))
      .Run();
}

}  // namespace solvent
