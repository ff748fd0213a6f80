// Branch and bound that rests on no tolerance. Clp only suggests points and multipliers. A node is
// dropped only by propagation or by a safe bound, and a point counts only once its integers are
// fixed and the rest is solved again without them. Where Clp's numbers fail, the search branches
// on.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/completion.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/engines/rounding.h"
#include "solver_worker/numerics/domain.h"
#include "solver_worker/numerics/exact_sum.h"
#include "solver_worker/numerics/safe_bound.h"

namespace solvent {
namespace {

// The least difference between the values of two points, or zero if there is none.
double ObjectiveStep(const Search& search) {
  const PreparedMilp& program = search.program();
  std::vector<double> costs;
  for (int j = 0; j < program.variables(); ++j) {
    if (search.cost()[j] == 0) continue;
    if (!program.milp.integer(j)) return 0;
    costs.push_back(search.cost()[j] / search.scale());
  }
  return CommonStep(costs) * std::abs(search.scale());
}

class ExactSearch {
 public:
  explicit ExactSearch(Search& search)
      : search_(search),
        program_(search.program()),
        step_(ObjectiveStep(search)),
        domain_(program_),
        budget_(IterationBudget::AgainstCycling(program_)) {
    for (int j = 0; j < program_.variables(); ++j) {
      if (search.cost()[j] != 0) objective_.push_back({j, search.cost()[j]});
    }
  }

  Verdict Run(std::int64_t most_nodes, bool until_first_point) {
    if (!domain_.Propagate()) return Verdict::kProven;
    root_mark_ = domain_.mark();
    if (!LoadRoot()) return Verdict::kUnboundedRelaxation;
    nodes_.push_back({});
    open_.emplace(-kInfinity, 0);
    for (std::int64_t visited = 0; visited < most_nodes && !search_.limits().Reached(); ++visited) {
      if (until_first_point && search_.has_incumbent()) break;
      const std::optional<int> node = EnterNextNode();
      if (!node) break;
      if (visited > 0) search_.limits().CountNodes(1);
      search_.limits().CountWork(20 + std::ssize(program_.entry_values) / 10);
      Visit(*node);
    }
    EndDive();
    const double bound = std::min(unsettled_, open_.empty() ? kInfinity : open_.top().first);
    if (bound >= Threshold()) return Verdict::kProven;
    search_.RaiseBound(bound);
    return Verdict::kUndecided;
  }

 private:
  struct Node {
    int parent = -1;
    // What sets it apart from its parent.
    Domain::Bounds bounds{};
    double bound = -kInfinity;
  };
  struct Pending {
    int node;
    // Where the domain is its parent's.
    size_t mark;
  };
  using Ranked = std::pair<double, int>;

  // A node whose bound reaches this holds nothing worth finding.
  double Threshold() const {
    if (!search_.has_incumbent()) return kInfinity;
    const double value = search_.incumbent_value();
    const double margin = 1e-3 * step_ + kRoundingError * std::abs(value);
    if (2 * margin < step_) return std::min(search_.cutoff(), value - step_ + margin);
    // A safe bound falls short of its relaxation's optimum by the multipliers' rounding errors.
    return search_.cutoff() - 1e-4 - 1e-13 * std::abs(value);
  }

  // Returns false if the relaxation is unbounded.
  bool LoadRoot() {
    LoadProgram(program_, search_, budget_, lp_);
    lp_.setDualTolerance(1e-9);
    lp_lower_ = program_.lower;
    lp_upper_ = program_.upper;
    bool is_bounded = true;
    for (const auto [j, cost] : objective_) {
      double& cheapest = (cost > 0 ? lp_lower_ : lp_upper_)[j];
      if (std::isinf(cheapest)) cheapest = (cost > 0 ? domain_.lower() : domain_.upper())[j];
      is_bounded &= std::isfinite(cheapest);
    }
    if (is_bounded) return true;
    SetLpBounds();
    const auto verdict = SolveRelaxation(program_, search_, budget_, lp_);
    lp_.chgObjCoefficients(search_.cost().data());
    return verdict != Verdict::kUnboundedRelaxation;
  }

  // Other implied bounds of continuous variables would only make the relaxation degenerate.
  void SetLpBounds() {
    for (int j = 0; j < program_.variables(); ++j) {
      if (program_.milp.integer(j) || domain_.IsFixed(j)) {
        lp_.setColumnBounds(j, domain_.lower()[j], domain_.upper()[j]);
      } else {
        lp_.setColumnBounds(j, lp_lower_[j], lp_upper_[j]);
      }
    }
  }

  // Goes depth first for a while, which finds points, and then starts again from the open node of
  // least bound, which keeps a wide integer from being searched one value at a time.
  std::optional<int> EnterNextNode() {
    if (--dive_nodes_left_ < 0) EndDive();
    while (!dive_.empty()) {
      const Pending next = dive_.back();
      dive_.pop_back();
      if (nodes_[next.node].bound >= Threshold()) continue;
      domain_.UndoTo(next.mark);
      domain_.Restrict(nodes_[next.node].bounds);
      return next.node;
    }
    if (open_.empty() || open_.top().first >= Threshold()) return std::nullopt;
    const int node = open_.top().second;
    open_.pop();
    domain_.UndoTo(root_mark_);
    for (int up = node; up > 0; up = nodes_[up].parent) domain_.Restrict(nodes_[up].bounds);
    dive_nodes_left_ = 50 + 2 * std::ssize(program_.integers);
    return node;
  }

  void EndDive() {
    for (const Pending& pending : std::exchange(dive_, {}))
      open_.emplace(nodes_[pending.node].bound, pending.node);
  }

  void Visit(int node) {
    if (search_.has_incumbent()) domain_.Require(objective_, Threshold());
    if (!domain_.Propagate()) return;
    const auto is_fixed = [&](int j) { return domain_.IsFixed(j); };
    if (std::ranges::all_of(program_.integers, is_fixed)) {
      unsettled_ = std::min(unsettled_, std::max(CompleteDomain(), nodes_[node].bound));
      return;
    }
    SetLpBounds();
    budget_.spent = false;
    SolveByDual(lp_);
    const SafeBound safe = SafeBoundOf(lp_, program_, domain_, search_.cost());
    const double bound = std::max(safe.value, nodes_[node].bound);
    if (bound >= Threshold()) return;

    std::vector<double> point(program_.variables());
    for (int j = 0; j < program_.variables(); ++j)
      point[j] = std::clamp(PrimalPoint(lp_)[j], domain_.lower()[j], domain_.upper()[j]);
    std::optional<int> variable = MostFractional(point, 1e-6);
    const bool is_fractional = variable.has_value();
    if (!is_fractional) {
      const int culprit = TryRounded(point);
      if (bound >= Threshold()) return;
      variable = MostFractional(point, 1e-13).value_or(culprit);
    }
    Branch(node, bound, *variable, point[*variable], /*nearer_first=*/is_fractional, safe);
  }

  // Returns a safe bound.
  double CompleteDomain() {
    const auto is_settled = [&](const Completion& result) { return result.bound >= Threshold(); };
    return Complete(domain_, search_, is_settled).bound;
  }

  // The integer with the most cost at stake, among those that are further than this from whole.
  std::optional<int> MostFractional(Doubles point, double tolerance) const {
    std::optional<int> best;
    double best_score = 0;
    for (const int j : program_.integers) {
      const double fractionality = Fractionality(point[j]);
      if (fractionality <= tolerance + 1e-14 * std::abs(point[j])) continue;
      const double score = fractionality * (1 + std::abs(search_.cost()[j]));
      if (score <= best_score) continue;
      best = j;
      best_score = score;
    }
    return best;
  }

  // Fixes the integers one by one at a point's values, and offers what that leads to. Returns the
  // first integer whose fixing rules the point out, or else any that is not fixed in this node.
  int TryRounded(Doubles point) {
    const size_t start = domain_.mark();
    int first = -1;
    int culprit = -1;
    bool feasible = true;
    for (const int j : program_.integers) {
      if (domain_.IsFixed(j) || !feasible) continue;
      if (first < 0) first = j;
      const size_t mark = domain_.mark();
      const double value = std::clamp(std::rint(point[j]), domain_.lower()[j], domain_.upper()[j]);
      domain_.Restrict({j, value, value});
      feasible = domain_.Propagate();
      if (culprit < 0 && !(feasible && domain_.Admits(point, mark))) culprit = j;
    }
    if (feasible) CompleteDomain();
    domain_.UndoTo(start);
    return culprit < 0 ? first : culprit;
  }

  // Splits a variable's range beside a value, which may be whole.
  void Branch(int parent, double bound, int j, double value, bool nearer_first,
              const SafeBound& safe) {
    const double last_below = std::min(std::floor(value), domain_.upper()[j] - 1);
    Domain::Bounds first{j, -kInfinity, last_below};
    Domain::Bounds second{j, last_below + 1, kInfinity};
    if ((value - last_below > 0.5) == nearer_first) std::swap(first, second);
    FixBySlopes(safe);
    if (!domain_.Propagate()) return;
    for (const Domain::Bounds& bounds : {second, first}) {
      dive_.push_back({static_cast<int>(nodes_.size()), domain_.mark()});
      nodes_.push_back({parent, bounds, bound});
    }
  }

  // Keeps each integer as near its cheaper bound as the threshold demands.
  void FixBySlopes(const SafeBound& safe) {
    const double gap = Threshold() - safe.value;
    if (!std::isfinite(gap)) return;
    for (const int j : program_.integers) {
      const double slope = safe.slopes[j];
      if (slope == 0) continue;
      const double steps = std::floor(gap / std::abs(slope) * (1 + 1e-9));
      domain_.Restrict(slope > 0 ? Domain::Bounds{j, -kInfinity, domain_.lower()[j] + steps}
                                 : Domain::Bounds{j, domain_.upper()[j] - steps, kInfinity});
    }
  }

  Search& search_;
  const PreparedMilp& program_;
  const double step_;
  std::vector<Term> objective_;
  Domain domain_;
  size_t root_mark_ = 0;
  IterationBudget budget_;
  ClpSimplex lp_;
  std::vector<double> lp_lower_;
  std::vector<double> lp_upper_;
  std::vector<Node> nodes_;
  std::vector<Pending> dive_;
  std::int64_t dive_nodes_left_ = 0;
  std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> open_;
  // The least bound of the nodes that have no integer left to branch on.
  double unsettled_ = kInfinity;
};

}  // namespace

Verdict SolveExactly(Search& search, std::int64_t most_nodes, bool until_first_point) {
  return ExactSearch(search).Run(most_nodes, until_first_point);
}

}  // namespace solvent
