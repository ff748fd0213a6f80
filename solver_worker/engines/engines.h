// The engines, cheapest first. Each works within a budget that is counted, never timed, and
// leaves its best point and bound in the search for the next. None keeps anything between calls.
#ifndef SOLVENT_SOLVER_WORKER_ENGINES_ENGINES_H_
#define SOLVENT_SOLVER_WORKER_ENGINES_ENGINES_H_

#include <cstdint>

#include "solver_worker/search.h"

namespace solvent {

// What the tolerances of CBC and HiGHS can decide, in the terms of strain.h. The families of
// large_numbers_test.cc hold them to these figures, and draw wrong answers at ten times as much.
inline constexpr double kCbcResolution = 1e4;
inline constexpr double kHighsResolution = 1e6;
// CBC's cuts go wrong on rows with a finer step than this, however those are widened.
inline constexpr double kCbcFineness = 3e3;
inline constexpr double kLargestIntegerForCbc = 1e5;
inline constexpr double kLargestIntegerForHighs = 1e6;

// Whether the cheap settings can be trusted with a search.
inline bool SuitsUnscaledDualSimplex(const Search& search) {
  const PreparedMilp& program = search.program();
  return program.well_scaled && !program.entry_values.empty() && program.BoundsLimit(search.cost());
}

// Past this many entries, Clp's sparse factorization beats a dense tableau.
inline bool FitsTableau(const PreparedMilp& program) {
  return std::int64_t{program.variables()} * program.rows() <= 20'000;
}

// Whether a program is large, and has so many more variables than rows that few of them ever
// matter.
inline bool IsWide(const PreparedMilp& program) {
  return program.variables() >= 5 * std::int64_t{program.rows()} &&
         program.entry_values.size() >= 200'000;
}

// For one row, bounded on one side, over binary variables or their relaxation.
Verdict SolveKnapsack(Search& search);

// For whole-numbered programs whose columns each hold at most one 1 and one -1.
Verdict SolveNetworkFlow(Search& search);

// Solves the relaxation of a program that is too large for a tableau, from the search's basis if it
// has one. That settles a linear program, and gives the later engines their root.
Verdict SolveWithSimplex(Search& search);

// The same for a wide program, by solves over a few of its variables at a time.
Verdict SolveBySifting(Search& search);

// Branch and bound on the dual simplex method, for well-scaled programs that cannot be unbounded.
Verdict SolveDepthFirst(Search& search);

// CBC with no scaling, cuts, heuristics or strong branching, for the same programs.
Verdict SolveWithLightCbc(Search& search);

// CBC with all of those on the preprocessed program, for as long as HiGHS would need to get going.
Verdict SolveWithBudgetedCbc(Search& search);
// The same with no budget for the whole search, for any program.
Verdict SolveWithFullCbc(Search& search);

// HiGHS, with no budget for the whole search. A linear program gets its simplex method.
Verdict SolveWithHighs(Search& search);
// The same, but a linear program that is not wide gets the interior point method, since Clp's
// simplex was slow on it.
Verdict SolveWithHighsAfterSimplex(Search& search);
// Takes the best point of a short search by HiGHS and none of its claims, for numbers on which it
// may prune in error.
void AskHighsForPoint(Search& search);

// Branch and bound that is right whatever the program's numbers. It has no cuts, and is slow. With
// `until_first_point`, it stops once there is an incumbent.
Verdict SolveExactly(Search& search, std::int64_t most_nodes, bool until_first_point);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_ENGINES_ENGINES_H_
