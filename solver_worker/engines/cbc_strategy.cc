#include "solver_worker/engines/cbc_strategy.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "CbcHeuristic.hpp"
#include "CbcHeuristicDiveCoefficient.hpp"
#include "CbcHeuristicFPump.hpp"
#include "CbcHeuristicRINS.hpp"
#include "CglClique.hpp"
#include "CglFlowCover.hpp"
#include "CglGomory.hpp"
#include "CglKnapsackCover.hpp"
#include "CglMixedIntegerRounding2.hpp"
#include "CoinPackedMatrix.hpp"
#include "solver_worker/engines/rounding.h"

namespace solvent {
namespace {

// Rounds up the variables that are nearest to that, a share at a time, and solves again. On the
// relaxation that the root's cuts leave, that comes close to the optimum in a few dozen solves,
// where CBC's own dives run out of iterations on large programs.
class RootDive : public CbcHeuristic {
 public:
  explicit RootDive(CbcModel& model) : CbcHeuristic(model) { setHeuristicName("root dive"); }

  CbcHeuristic* clone() const override { return new RootDive(*this); }
  void resetModel(CbcModel* model) override { model_ = model; }

  bool shouldHeurRun(int where_from) override {
    constexpr int kAfterRootCuts = 2;
    return (where_from & 7) == kAfterRootCuts && model_->parentModel() == nullptr;
  }

  int solution(double& objective, double* point) override {
    const std::unique_ptr<OsiSolverInterface> lp(model_->solver()->clone());
    // Unbounded integers could be raised for ever.
    constexpr int kMostRounds = 200;
    for (int round = 0; round < kMostRounds; ++round) {
      lp->resolve();
      if (!lp->isProvenOptimal() || lp->getObjValue() >= objective) break;
      if (RoundUpNearestShare(*lp)) continue;
      objective = lp->getObjValue();
      std::copy_n(lp->getColSolution(), lp->getNumCols(), point);
      return 1;
    }
    return 0;
  }

 private:
  // Returns false if all are whole. Up is the safer way, since it opens what a big-M links to it.
  bool RoundUpNearestShare(OsiSolverInterface& lp) const {
    constexpr int kShare = 8;
    const std::vector<double> values(lp.getColSolution(), lp.getColSolution() + lp.getNumCols());
    std::vector<std::pair<double, int>> fractional;
    for (int i = 0; i < model_->numberIntegers(); ++i) {
      const int j = model_->integerVariable()[i];
      if (Fractionality(values[j]) <= model_->getIntegerTolerance()) continue;
      fractional.emplace_back(std::ceil(values[j]) - values[j], j);
    }
    if (fractional.empty()) return false;
    std::ranges::sort(fractional);
    fractional.resize(fractional.size() / kShare + 1);
    for (const auto& [distance, j] : fractional) lp.setColLower(j, std::ceil(values[j]));
    return true;
  }
};

void AddCuts(CbcModel& model) {
  // At the root, and in the tree if they proved useful there. The model copies each generator.
  constexpr int kWhereUseful = -1;
  // There is no CglProbing: together with other cuts, it cuts off optima of big-M programs.
  CglGomory gomory;
  gomory.setLimitAtRoot(1000);
  gomory.setLimit(50);
  model.addCutGenerator(&gomory, kWhereUseful, "gomory");
  CglKnapsackCover covers;
  model.addCutGenerator(&covers, kWhereUseful, "knapsack covers");
  CglClique cliques;
  cliques.setStarCliqueReport(false);
  cliques.setRowCliqueReport(false);
  model.addCutGenerator(&cliques, kWhereUseful, "cliques");
  CglMixedIntegerRounding2 rounding(1, true, 1);
  model.addCutGenerator(&rounding, kWhereUseful, "mixed-integer rounding");
  CglFlowCover flows;
  model.addCutGenerator(&flows, kWhereUseful, "flow covers");
}

// CBC's rounding, which its feasibility pump calls too, moves an integer one unit at a time for as
// long as that gains anything, and looks at no limit meanwhile. A cost within the tolerances lets a
// relaxation pass for bounded where that walk never ends.
bool CouldWalkFar(const OsiSolverInterface& lp) {
  constexpr double kFar = 1e7;
  for (int j = 0; j < lp.getNumCols(); ++j) {
    const double cost = lp.getObjCoefficients()[j];
    if (!lp.isInteger(j) || cost == 0) continue;
    const bool rises = cost < 0;
    double room = rises ? lp.getColUpper()[j] : -lp.getColLower()[j];
    const CoinShallowPackedVector column = lp.getMatrixByCol()->getVector(j);
    for (int at = 0; at < column.getNumElements(); ++at) {
      const int row = column.getIndices()[at];
      const double entry = column.getElements()[at];
      const double side = (entry > 0) == rises ? lp.getRowUpper()[row] : lp.getRowLower()[row];
      room = std::min(room, std::abs(side / entry));
    }
    if (room > kFar) return true;
  }
  return false;
}

void AddHeuristics(CbcModel& model) {
  const bool may_round = !CouldWalkFar(*model.solver());
  if (may_round) {
    CbcRounding rounding(model);
    model.addHeuristic(&rounding);
  }
  RootDive root_dive(model);
  model.addHeuristic(&root_dive);
  if (may_round && model.bestSolution() == nullptr) {
    CbcHeuristicFPump pump(model);
    pump.setMaximumPasses(20);
    model.addHeuristic(&pump);
  }
  CbcHeuristicDiveCoefficient dive(model);
  model.addHeuristic(&dive);
  CbcHeuristicRINS neighbourhood(model);
  model.addHeuristic(&neighbourhood);
}

}  // namespace

void EquipForHardPrograms(CbcModel& model, bool with_cuts) {
  if (with_cuts) AddCuts(model);
  AddHeuristics(model);
  model.setNumberStrong(5);
  model.setNumberBeforeTrust(5);
  model.setMaximumCutPassesAtRoot(20);
  model.setMaximumCutPasses(1);
}

}  // namespace solvent
