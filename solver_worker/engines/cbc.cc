// CbcModel is driven directly: Cbc_solve and CbcMain1 keep their state in globals, and give wrong
// answers on threads.
#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <optional>

#include "CbcEventHandler.hpp"
#include "CbcModel.hpp"
#include "CoinError.hpp"
#include "OsiClpSolverInterface.hpp"
#include "solver_worker/engines/cbc_strategy.h"
#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/completion.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/presolve/tightening.h"

namespace solvent {
namespace {

constexpr std::int64_t kMostLightNodes = 1000;
constexpr std::int64_t kLightNodesTimesSize = 250'000;
// In the units of SolveResult.work. HiGHS takes several times this on all but the easiest programs.
constexpr std::int64_t kBudget = 100'000;

enum class Effort : std::uint8_t { kLight, kFullWithoutCuts, kFull };

std::int64_t CutRoundWork(std::int64_t nonzeros) { return 2 * nonzeros; }

// Stops the tree on time, cancellation or a spent budget, and records its bound until then.
// Afterwards CBC takes interrupted LPs for infeasible ones, so its bound means nothing.
class TreeObserver : public CbcEventHandler {
 public:
  TreeObserver(Search& search, IterationBudget& budget, double offset)
      : search_(&search), budget_(&budget), offset_(offset) {}

  CbcAction event(CbcEvent event) override {
    // Cuts and a node's heuristics take time in proportion to the matrix, earlier cuts included.
    Limits& limits = search_->limits();
    if (event == generatedCuts) limits.CountWork(CutRoundWork(model_->getNumElements()));
    if (event == node) limits.CountWork(50 + model_->getNumElements() / 4);
    if (event != node && event != treeStatus) return noAction;
    budget_->spent |= limits.work() > budget_->most_work;
    if (budget_->spent || limits.Interrupted()) return stop;
    if (event == treeStatus && model_->parentModel() == nullptr) {
      search_->RaiseBound(model_->getBestPossibleObjValue() - offset_);
    }
    return noAction;
  }
  CbcEventHandler* clone() const override { return new TreeObserver(*this); }

 private:
  Search* search_;
  IterationBudget* budget_;
  double offset_;
};

class CbcRun {
 public:
  CbcRun(Search& search, IterationBudget budget)
      : search_(search), budget_(budget), lp_(*solver_.getModelPtr()) {
    LoadRelaxation(search, budget_, lp_);
    const Sides sides = WidenedSides(search.program(), kCbcResolution);
    for (int row = 0; row < lp_.numberRows(); ++row)
      lp_.setRowBounds(row, sides.lower[row], sides.upper[row]);
    solver_.messageHandler()->setLogLevel(0);
    solver_.setHintParam(OsiDoReducePrint, true, OsiHintTry);
    // Otherwise initialSolve() installs a signal handler around a global pointer.
    ClpSolve options;
    options.setSpecialOption(2, 1);
    solver_.setSolveOptions(options);
  }

  Verdict RunLight() {
    TuneForSmallPrograms(lp_);
    solver_.setHintParam(OsiDoScale, false, OsiHintDo);
    lp_.dual();
    if (budget_.spent || !lp_.isProvenOptimal()) return Verdict::kUndecided;
    if (RootSettles(lp_, search_)) return Verdict::kProven;
    const std::int64_t size = lp_.numberColumns() + lp_.getNumElements();
    const Verdict verdict =
        Branch(std::min(kMostLightNodes, kLightNodesTimesSize / size), Effort::kLight);
    // A claim of infeasibility cannot be checked, so the careful settings confirm it.
    return search_.has_incumbent() ? verdict : Verdict::kUndecided;
  }

  Verdict RunFull(bool scale, Effort effort) {
    if (!scale) {
      lp_.scaling(0);
      solver_.setHintParam(OsiDoScale, false, OsiHintDo);
    }
    if (const auto verdict = SolveRelaxation(search_.program(), search_, budget_, lp_))
      return *verdict;
    if (RootSettles(lp_, search_)) return Verdict::kProven;
    if (search_.program().integers.empty() || HasFlatRay(lp_, search_)) return Verdict::kUndecided;
    return Branch(INT_MAX, effort);
  }

 private:
  Verdict Branch(std::int64_t budget, Effort effort) {
    Limits& limits = search_.limits();
    for (const int j : search_.program().integers) solver_.setInteger(j);
    solver_.setWarmStart(nullptr);
    // The relative gap is of the whole objective.
    const double offset = search_.relative_gap() > 0 ? search_.constant() : 0;
    solver_.setDblParam(OsiObjOffset, -offset);

    CbcModel model(solver_);
    model.setLogLevel(0);
    // Otherwise analyzeObjective() may draw an objective from a generator that all threads share.
    constexpr int kNoFakeObjective = 1 << 29;
    model.setMoreSpecialOptions(model.moreSpecialOptions() | kNoFakeObjective);
    // CBC reads its clock at every node, and this one needs no system call.
    model.setUseElapsedTime(true);
    model.setMaximumNodes(static_cast<int>(std::min(budget, limits.nodes_left())));
    model.setIntegerTolerance(kIntegerTolerance);
    model.setCutoffIncrement(Search::kTolerance);
    model.setAllowableGap(std::max(search_.absolute_gap(), Search::kTolerance));
    // CBC divides by the larger of the objective and the bound.
    const double gap = search_.relative_gap();
    model.setAllowableFractionGap(lp_.objectiveValue() >= 0 ? gap : gap / (1 + gap));
    const TreeObserver observer(search_, budget_, offset);
    model.passInEventHandler(&observer);
    if (search_.has_incumbent()) {
      model.setBestSolution(search_.incumbent().data(), lp_.numberColumns(),
                            search_.incumbent_value() + offset);
      model.setCutoff(search_.incumbent_value() + offset - Search::kTolerance);
    }
    if (effort != Effort::kLight) {
      EquipForHardPrograms(model, effort == Effort::kFull);
    } else {
      model.setNumberStrong(0);
      model.setNumberBeforeTrust(0);
      // The search checks each answer itself.
      constexpr int kTrustIntegerPoints = 4;
      model.setSpecialOptions(model.specialOptions() | kTrustIntegerPoints);
    }
    model.branchAndBound();

    limits.CountNodes(model.getNodeCount());
    const double* best = model.bestSolution();
    if (best != nullptr) OfferPolished({best, search_.cost().size()}, search_);
    const bool checks_out = best == nullptr || search_.Matches(model.getObjValue() - offset);
    if (budget_.spent || limits.Interrupted() || !checks_out) return Verdict::kUndecided;
    if (model.status() == 0 || model.isNodeLimitReached()) {
      search_.RaiseBound(model.getBestPossibleObjValue() - offset);
    }
    return model.status() == 0 ? Verdict::kProven : Verdict::kUndecided;
  }

  Search& search_;
  IterationBudget budget_;
  OsiClpSolverInterface solver_;
  ClpSimplex& lp_;
};

Verdict TryFullCbc(Search& search, IterationBudget budget, bool scale) {
  try {
    return CbcRun(search, budget).RunFull(scale, Effort::kFull);
  } catch (const CoinError&) {
    // CglKnapsackCover can throw on a tight row whose entries differ by many orders of magnitude.
    return CbcRun(search, budget).RunFull(scale, Effort::kFullWithoutCuts);
  }
}

// CglPreProcess will not do: it draws from a generator that all threads share, and its probing cuts
// off optima.
void Preprocess(Search& search) {
  if (!search.program().integers.empty())
    search.Restrict(Tighten(search.program(), search.cost(), kInfinity));
}

}  // namespace

Verdict SolveWithLightCbc(Search& search) {
  if (!SuitsUnscaledDualSimplex(search)) return Verdict::kUndecided;
  return CbcRun(search, IterationBudget::ForSmallProgram(search.program())).RunLight();
}

Verdict SolveWithBudgetedCbc(Search& search) {
  const PreparedMilp& program = search.program();
  // The simplex tier has had its turn at such a program.
  if (program.integers.empty() && !FitsTableau(program)) return Verdict::kUndecided;
  // The budget would end within the first rounds of cuts, and all of it would be lost.
  constexpr int kFewestRounds = 4;
  if (!program.integers.empty() &&
      kFewestRounds * CutRoundWork(std::ssize(program.entry_values)) > kBudget) {
    return Verdict::kUndecided;
  }
  IterationBudget budget = IterationBudget::AgainstCycling(program);
  budget.most_work = search.limits().work() + kBudget;
  Preprocess(search);
  return TryFullCbc(search, budget, /*scale=*/true);
}

Verdict SolveWithFullCbc(Search& search) {
  Preprocess(search);
  const IterationBudget budget = IterationBudget::AgainstCycling(search.program());
  const Verdict verdict = TryFullCbc(search, budget, /*scale=*/true);
  if (verdict != Verdict::kUndecided || search.limits().Reached()) return verdict;
  return TryFullCbc(search, budget, /*scale=*/false);
}

}  // namespace solvent
