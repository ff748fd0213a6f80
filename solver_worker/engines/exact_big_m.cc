// A solver takes y = 1e-9 for zero, and so lets x <= 1e9 y open for free; its cuts and pivots on
// such a row lose nine digits. Here the simplex method never sees a big-M entry. A node moves those
// terms to the row's sides, at the values within its bounds that leave the most room. That is a
// relaxation, and it is the row itself once branching has fixed their variables.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/engines/rounding.h"

namespace solvent {
namespace {

struct BigMRow {
  int row;
  double unit;
  std::vector<Term> big_terms;
};

// A program without its big-M entries, and the rows that had some.
struct SplitProgram {
  explicit SplitProgram(const PreparedMilp& program) {
    for (int j = 0; j < program.variables(); ++j)
      AddVariable(program.lower[j], program.upper[j], program.milp.integer(j), 0, rest);
    std::vector<Term> small_terms;
    for (int row = 0; row < program.rows(); ++row) {
      BigMRow split{row, program.UnitOf(row)};
      small_terms.clear();
      ForEachEntry(program.milp.matrix(), row, [&](int j, double value) {
        const bool big = program.milp.integer(j) && std::abs(value) >= kSmallestBigM * split.unit;
        (big ? split.big_terms : small_terms).push_back({j, value});
      });
      if (split.big_terms.empty()) {
        AddConstraint(program.row_lower[row], small_terms, program.row_upper[row], rest);
      } else {
        AddConstraint(-kInfinity, small_terms, kInfinity, rest);
        rows.push_back(std::move(split));
      }
    }
  }

  v1::Milp rest;
  std::vector<BigMRow> rows;
};

class ExactBigMSearch {
 public:
  explicit ExactBigMSearch(Search& search)
      : search_(search),
        program_(search.program()),
        split_(program_),
        rest_(split_.rest, /*relax=*/true),
        lower_(program_.lower),
        upper_(program_.upper),
        budget_(IterationBudget::AgainstCycling(program_)) {
    LoadProgram(rest_, search, budget_, lp_);
    if (rest_.well_scaled) lp_.scaling(0);
  }

  Verdict Run(std::int64_t most_nodes, bool until_first_point) {
    SetSides();
    if (const std::optional<Verdict> verdict = SolveRelaxation(rest_, search_, budget_, lp_)) {
      // A big-M on an unbounded variable leaves its row free, which says nothing of the program.
      return verdict == Verdict::kUnboundedRelaxation && FreesSomeRow() ? Verdict::kUndecided
                                                                        : *verdict;
    }
    search_.RaiseBound(Dot(search_.cost(), PrimalPoint(lp_)));
    for (std::int64_t node = 1; Branch(); ++node) {
      if (!SolveNextNode()) return trouble_ ? Verdict::kUndecided : Verdict::kProven;
      if (node >= most_nodes || search_.limits().Reached() ||
          (until_first_point && search_.has_incumbent())) {
        break;
      }
    }
    return Verdict::kUndecided;
  }

 private:
  struct Bounds {
    int variable;
    double lower;
    double upper;
  };
  struct Node {
    Bounds bounds;
    double parent_value;
    size_t depth;
  };

  bool FreesSomeRow() const {
    return std::ranges::any_of(split_.rows, [&](const BigMRow& row) {
      return std::ranges::any_of(row.big_terms, [&](const Term& term) {
        return std::isinf(upper_[term.column] - lower_[term.column]);
      });
    });
  }

  void SetSides() {
    for (const BigMRow& row : split_.rows) {
      double least = 0;
      double most = 0;
      for (const auto [j, value] : row.big_terms) {
        least += value * (value > 0 ? lower_[j] : upper_[j]);
        most += value * (value > 0 ? upper_[j] : lower_[j]);
      }
      lp_.setRowBounds(row.row, program_.row_lower[row.row] - most,
                       program_.row_upper[row.row] - least);
    }
  }

  // Adds the children of the node just solved, if it needs any. Returns false on numerical trouble.
  bool Branch() {
    const Doubles point = PrimalPoint(lp_);
    const double value = Dot(search_.cost(), point);
    if (value >= search_.cutoff()) return true;
    std::optional<Term> choice = MostBrokenBigM(point);
    if (!choice) choice = MostFractional(point);
    if (!choice) return search_.Offer(point) && search_.Matches(value);

    // The term's sign says which way to go first.
    const int j = choice->column;
    const bool up = choice->value > 0;
    const double last_below = std::clamp(
        up ? std::floor(point[j] + kIntegerTolerance) : std::ceil(point[j] - kIntegerTolerance) - 1,
        lower_[j], upper_[j] - 1);
    const Bounds below{j, lower_[j], last_below};
    const Bounds above{j, last_below + 1, upper_[j]};
    open_.push_back({up ? below : above, value, trail_.size()});
    open_.push_back({up ? above : below, value, trail_.size()});
    return true;
  }

  // An unfixed big-M variable of the row that the point misses by most, with the direction that
  // would mend the row. The point may well have a whole value for it.
  std::optional<Term> MostBrokenBigM(Doubles point) const {
    std::optional<Term> choice;
    double worst = 1e-9;
    for (const BigMRow& row : split_.rows) {
      double big = 0;
      for (const auto [j, value] : row.big_terms) big += value * std::rint(point[j]);
      const double small = lp_.getRowActivity()[row.row];
      const double over = small - (program_.row_upper[row.row] - big);
      const double under = program_.row_lower[row.row] - big - small;
      const double miss = std::max(over, under) / row.unit;
      if (miss <= worst) continue;
      for (const auto [j, value] : row.big_terms) {
        if (lower_[j] == upper_[j]) continue;
        choice = {j, over > under ? -value : value};
        worst = miss;
      }
    }
    return choice;
  }

  std::optional<Term> MostFractional(Doubles point) const {
    std::optional<Term> choice;
    double worst = kIntegerTolerance;
    for (const int j : program_.integers) {
      // The simplex method may leave a variable just outside its bounds.
      const double value = std::clamp(point[j], lower_[j], upper_[j]);
      if (Fractionality(value) <= worst) continue;
      worst = Fractionality(value);
      choice = {j, std::rint(value) - value};
    }
    return choice;
  }

  // Goes on to the next node whose relaxation is feasible. Returns false if there is none.
  bool SolveNextNode() {
    while (!open_.empty() && !trouble_) {
      const Node node = open_.back();
      open_.pop_back();
      if (node.parent_value >= search_.cutoff()) continue;
      for (; trail_.size() > node.depth; trail_.pop_back()) Apply(trail_.back());
      const int j = node.bounds.variable;
      trail_.push_back({j, lower_[j], upper_[j]});
      Apply(node.bounds);
      SetSides();
      search_.limits().CountNodes(1);
      constexpr int kIterationsInNode = 20;
      search_.limits().CountWork(kIterationsInNode * program_.iteration_work());
      lp_.dual();
      if (lp_.isProvenOptimal() && !budget_.spent) return true;
      trouble_ = budget_.spent || !lp_.isProvenPrimalInfeasible();
    }
    return false;
  }

  void Apply(const Bounds& bounds) {
    lower_[bounds.variable] = bounds.lower;
    upper_[bounds.variable] = bounds.upper;
    lp_.setColumnBounds(bounds.variable, bounds.lower, bounds.upper);
  }

  Search& search_;
  const PreparedMilp& program_;
  const SplitProgram split_;
  const PreparedMilp rest_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  IterationBudget budget_;
  ClpSimplex lp_;
  std::vector<Node> open_;
  // The bounds to restore on the way back up.
  std::vector<Bounds> trail_;
  bool trouble_ = false;
};

}  // namespace

Verdict SolveWithExactBigM(Search& search, std::int64_t most_nodes, bool until_first_point) {
  return ExactBigMSearch(search).Run(most_nodes, until_first_point);
}

}  // namespace solvent
