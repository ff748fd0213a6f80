// The exact engines, cheapest first. Each works within a budget that is counted, never timed, and
// leaves its best point and bound in the search for the next. None keeps anything between calls.
#ifndef SOLVENT_SOLVER_WORKER_ENGINES_ENGINES_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_ENGINES_H_

#include "solver_worker/search.h"

namespace solvent {

// Whether the cheap settings can be trusted with a search.
inline bool SuitsUnscaledDualSimplex(const Search& search) {
  const PreparedMilp& program = search.program();
  return program.well_scaled && !program.entry_values.empty() && program.BoundsLimit(search.cost());
}

// For one row, bounded on one side, over binary variables or their relaxation.
Verdict SolveKnapsack(Search& search);

// For whole-numbered programs whose columns each hold at most one 1 and one -1.
Verdict SolveNetworkFlow(Search& search);

// Branch and bound on the dual simplex method, for well-scaled programs that cannot be unbounded.
Verdict SolveDepthFirst(Search& search);

// CBC with no scaling, cuts, heuristics or strong branching, for the same programs.
Verdict SolveWithLightCbc(Search& search);

// CBC with all of those, for any program and with no budget.
Verdict SolveWithFullCbc(Search& search);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_ENGINES_H_
