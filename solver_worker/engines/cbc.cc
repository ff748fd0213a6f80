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
#include "solver_worker/engines/engines.h"
#include "solver_worker/engines/rounding.h"

namespace solvent {
namespace {

constexpr std::int64_t kMostLightNodes = 1000;
constexpr std::int64_t kLightNodesTimesSize = 250'000;

enum class Effort : std::uint8_t { kLight, kFullWithoutCuts, kFull };

// Stops the tree on time or cancellation, and records its bound until then. Afterwards CBC takes
// interrupted LPs for infeasible ones, so its bound means nothing.
class TreeObserver : public CbcEventHandler {
 public:
  TreeObserver(Search& search, double offset) : search_(&search), offset_(offset) {}

  CbcAction event(CbcEvent event) override {
    if (event != node && event != treeStatus) return noAction;
    if (search_->limits().Interrupted()) return stop;
    if (event == treeStatus && model_->parentModel() == nullptr) {
      search_->RaiseBound(model_->getBestPossibleObjValue() - offset_);
    }
    return noAction;
  }
  CbcEventHandler* clone() const override { return new TreeObserver(*this); }

 private:
  Search* search_;
  double offset_;
};

class CbcRun {
 public:
  explicit CbcRun(Search& search) : search_(search), lp_(*solver_.getModelPtr()) {
    LoadRelaxation(search, lp_);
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
    if (!lp_.isProvenOptimal()) return Verdict::kUndecided;
    if (RootSettlesIt()) return Verdict::kProven;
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
    if (const std::optional<Verdict> verdict = SolveRootWithCare()) return *verdict;
    if (RootSettlesIt()) return Verdict::kProven;
    if (search_.program().integers.empty()) return Verdict::kUndecided;
    return Branch(INT_MAX, effort);
  }

 private:
  // Returns nothing if the relaxation has an optimum.
  std::optional<Verdict> SolveRootWithCare() {
    if (search_.program().BoundsLimit(search_.cost())) {
      lp_.dual();
      if (lp_.isProvenOptimal()) return std::nullopt;
    }
    // With costs, Clp confuses infeasible with unbounded, and its dual simplex calls a point on
    // its artificial bounds optimal. So find a feasible point first, and go on by the primal.
    const std::vector<double> zeros(lp_.numberColumns());
    lp_.chgObjCoefficients(zeros.data());
    lp_.allSlackBasis(true);
    lp_.primal();
    if (lp_.isProvenPrimalInfeasible() && !search_.has_incumbent()) return Verdict::kProven;
    if (!lp_.isProvenOptimal()) return Verdict::kUndecided;
    lp_.chgObjCoefficients(search_.cost().data());
    lp_.primal();
    if (lp_.isProvenOptimal()) return std::nullopt;
    return lp_.isProvenDualInfeasible() ? Verdict::kUnboundedRelaxation : Verdict::kUndecided;
  }

  bool RootSettlesIt() {
    const Doubles point = PrimalPoint(lp_);
    const double value = Dot(search_.cost(), point);
    search_.RaiseBound(value);
    if (value >= search_.cutoff()) return true;
    if (IsIntegral(search_.program(), point) && search_.Offer(point)) return true;
    OfferRounded(point, search_);
    return value >= search_.cutoff();
  }

  Verdict Branch(std::int64_t budget, Effort effort) {
    Limits& limits = search_.limits();
    for (const int j : search_.program().integers) solver_.setInteger(j);
    solver_.setWarmStart(nullptr);
    // The relative gap is of the whole objective.
    const double offset = search_.relative_gap() > 0 ? search_.constant() : 0;
    solver_.setDblParam(OsiObjOffset, -offset);

    CbcModel model(solver_);
    model.setLogLevel(0);
    // CBC reads its clock at every node, and this one needs no system call.
    model.setUseElapsedTime(true);
    model.setMaximumNodes(static_cast<int>(std::min(budget, limits.nodes_left())));
    model.setIntegerTolerance(search_.program().integer_tolerance);
    model.setCutoffIncrement(Search::kTolerance);
    model.setAllowableGap(std::max(search_.absolute_gap(), Search::kTolerance));
    // CBC divides by the larger of the objective and the bound.
    const double gap = search_.relative_gap();
    model.setAllowableFractionGap(lp_.objectiveValue() >= 0 ? gap : gap / (1 + gap));
    const TreeObserver observer(search_, offset);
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
    const bool checks_out = model.bestSolution() == nullptr || OfferPolished(model.bestSolution());
    if (limits.Interrupted() || !checks_out) return Verdict::kUndecided;
    if (model.status() == 0 || model.isNodeLimitReached()) {
      search_.RaiseBound(model.getBestPossibleObjValue() - offset);
    }
    return model.status() == 0 ? Verdict::kProven : Verdict::kUndecided;
  }

  // Where a point is feasible only after scaling, works out its continuous part again.
  bool OfferPolished(const double* point) {
    if (search_.Offer({point, search_.cost().size()})) return true;
    for (const int j : search_.program().integers) {
      lp_.setColumnBounds(j, std::rint(point[j]), std::rint(point[j]));
    }
    lp_.scaling(0);
    lp_.allSlackBasis(true);
    lp_.primal();
    return lp_.isProvenOptimal() && search_.Offer(PrimalPoint(lp_));
  }

  Search& search_;
  OsiClpSolverInterface solver_;
  ClpSimplex& lp_;
};

Verdict TryFullCbc(Search& search, bool scale) {
  try {
    return CbcRun(search).RunFull(scale, Effort::kFull);
  } catch (const CoinError&) {
    // CglKnapsackCover can throw on a tight row whose entries differ by many orders of magnitude.
    return CbcRun(search).RunFull(scale, Effort::kFullWithoutCuts);
  }
}

}  // namespace

Verdict SolveWithLightCbc(Search& search) {
  if (!SuitsUnscaledDualSimplex(search)) return Verdict::kUndecided;
  return CbcRun(search).RunLight();
}

Verdict SolveWithFullCbc(Search& search) {
  const Verdict verdict = TryFullCbc(search, /*scale=*/true);
  if (verdict != Verdict::kUndecided || search.limits().Reached()) return verdict;
  return TryFullCbc(search, /*scale=*/false);
}

}  // namespace solvent
