#include "solver_worker/engines/cbc_strategy.h"

#include "CbcHeuristic.hpp"
#include "CbcHeuristicDiveCoefficient.hpp"
#include "CbcHeuristicFPump.hpp"
#include "CbcHeuristicRINS.hpp"
#include "CglClique.hpp"
#include "CglFlowCover.hpp"
#include "CglGomory.hpp"
#include "CglKnapsackCover.hpp"
#include "CglMixedIntegerRounding2.hpp"
#include "CglProbing.hpp"

namespace solvent {
namespace {

void AddCuts(CbcModel& model) {
  // At the root, and in the tree if they proved useful there. The model copies each generator.
  constexpr int kWhereUseful = -1;
  CglProbing probing;
  probing.setUsingObjective(1);
  probing.setMaxPass(1);
  probing.setMaxPassRoot(1);
  probing.setMaxProbe(10);
  probing.setMaxProbeRoot(50);
  probing.setMaxLook(10);
  probing.setMaxLookRoot(10);
  probing.setRowCuts(3);
  model.addCutGenerator(&probing, kWhereUseful, "probing");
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

void AddHeuristics(CbcModel& model) {
  CbcRounding rounding(model);
  model.addHeuristic(&rounding);
  if (model.getNumCols() > 0) {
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

void AddCutsAndHeuristics(CbcModel& model) {
  AddCuts(model);
  AddHeuristics(model);
  model.setNumberStrong(5);
  model.setNumberBeforeTrust(5);
  model.setMaximumCutPassesAtRoot(20);
  model.setMaximumCutPasses(1);
}

}  // namespace solvent
