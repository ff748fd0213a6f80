// Programs to test with, and ways to solve them that share no code with the engines.
#ifndef SOLVENT_TESTS_SUPPORT_PROGRAMS_H_
#define SOLVENT_TESTS_SUPPORT_PROGRAMS_H_

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "common/keyed_random.h"
#include "common/milp.h"
#include "solvent/v1/solve.pb.h"

namespace solvent {

// Maximize 10a + 7b + 4c with 5a + 4b + 3c <= 7 over binaries. The optimum is 11, at (0, 1, 1); the
// relaxation's is 13.5, at (1, 0.5, 0).
v1::Milp TinyKnapsack();

// Each variable's coefficient is its own cost.
v1::Task TaskOf(v1::Milp milp);

struct DenseRow {
  double lower;
  std::vector<double> coefficients;
  double upper;
};
void AddDenseRow(const DenseRow& row, v1::Milp& milp);

// A few rows of every kind, with mixed signs. With `bounded_integers`, it can be enumerated.
v1::Milp RandomMilp(KeyedRandom& random, bool bounded_integers);

// Adds squares of sparse sums, of any rank, that curve as the program's sense needs.
void AddRandomSquares(KeyedRandom& random, v1::Milp& milp);

// Equality knapsacks that no engine finishes in minutes, though any point is feasible.
v1::Milp MarketSplit();

// Under the program's own objective, by a new ItemSolver.
v1::SolveResult SolveProgram(const v1::Milp& milp, const v1::SolveOptions& options = {},
                             Doubles incumbent = {});
v1::SolveOptions WithEngine(v1::Engine engine);
inline constexpr std::array kEngines = {v1::ENGINE_AUTO, v1::ENGINE_GENERAL, v1::ENGINE_CBC,
                                        v1::ENGINE_HIGHS};

// Runs a trial on each of `count` seeds. SOLVENT_TRIALS multiplies their number, for a longer hunt.
void ForSeeds(int count, const std::function<void(KeyedRandom&)>& trial);

struct Reference {
  // Unspecified where the reference gave up.
  v1::SolveStatus status = v1::SOLVE_STATUS_UNSPECIFIED;
  double objective = 0;
};
Reference Enumerate(const v1::Milp& milp);
Reference SolveWithHighs(const v1::Milp& milp, bool relax = false);

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_PROGRAMS_H_
