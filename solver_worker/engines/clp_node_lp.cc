#include <algorithm>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/node_lp.h"

namespace solvent {
namespace {

// Clp's special options: no matrix checks, in branch and bound, no refactorizing after a few
// iterations, and fewer optimality checks.
constexpr int kBranchAndBoundOptions = 128 | 1024 | 2048 | 4096;
// Keep the work arrays and the factorization between solves.
constexpr int kKeepWorkArrays = 1 | 2 | 4;

class ClpNodeLp : public NodeLp {
 public:
  explicit ClpNodeLp(Search& search)
      : size_(search.cost().size()), budget_(IterationBudget::ForSmallProgram(search.program())) {
    LoadRelaxation(search, budget_, lp_);
    TuneForSmallPrograms(lp_);
    lp_.setSpecialOptions(kBranchAndBoundOptions);
  }

  void SetBounds(int variable, double lower, double upper) override {
    lp_.setColumnBounds(variable, lower, upper);
  }
  Doubles lower() const override { return {lp_.getColLower(), size_}; }
  Doubles upper() const override { return {lp_.getColUpper(), size_}; }

  Outcome Solve(double cutoff) override {
    lp_.setDualObjectiveLimit(std::min(cutoff, COIN_DBL_MAX));
    lp_.dual(0, kKeepWorkArrays);
    if (budget_.spent) return Outcome::kTrouble;
    if (lp_.isProvenOptimal()) return Outcome::kOptimal;
    return lp_.isProvenPrimalInfeasible() ? Outcome::kPruned : Outcome::kTrouble;
  }
  Doubles point() const override { return PrimalPoint(lp_); }
  Doubles reduced_costs() const override { return {lp_.getReducedCost(), size_}; }

 private:
  const size_t size_;
  // Small, since these settings do cycle, and the root was solved before with safer ones.
  IterationBudget budget_;
  ClpSimplex lp_;
};

}  // namespace

std::unique_ptr<NodeLp> MakeClpNodeLp(Search& search) {
  return std::make_unique<ClpNodeLp>(search);
}

}  // namespace solvent
