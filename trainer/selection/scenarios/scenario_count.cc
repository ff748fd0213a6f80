#include "trainer/selection/scenarios/scenario_count.h"

#include <algorithm>

#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/scenarios/recourse_curve.h"
#include "trainer/tasks/scenarios/scenario_program.h"

namespace solvent {
namespace {

// What all the scenarios together may add: variables, rows and nonzeros, and integer variables.
constexpr std::int64_t kMostNumbers = 40'000;
constexpr std::int64_t kMostIntegers = 256;
// A program that can be solved in parts may be larger, to have this many scenarios.
constexpr std::int64_t kFewestInParts = 16;
constexpr std::int64_t kMostNumbersInParts = 640'000;
// Where the task alone is slow to solve, each scenario is taken to cost as much again.
constexpr std::int64_t kMostWork = 1'000'000;
constexpr std::int64_t kFewestForWork = 8;

std::int64_t ShareOf(std::int64_t most, std::int64_t each) {
  return most / std::max<std::int64_t>(each, 1);
}

// Each scenario also adds `more` numbers.
size_t CopiesUpTo(std::int64_t most, const ProblemData& problem, std::int64_t work,
                  std::int64_t more = 0) {
  std::int64_t count = std::clamp(ShareOf(kMostWork, work), kFewestForWork, most);
  if (problem.uncertainty == nullptr) return std::min(count, ShareOf(kMostNumbers, more));
  for (const Uncertainty::Origin& origin : problem.uncertainty->origins()) {
    const ScenarioSize size = SizeOfScenario(origin.bare.milp(), origin.stages);
    std::int64_t fit = ShareOf(kMostNumbers, size.numbers + more);
    if (size.integers == 0 && problem.carried.empty())
      fit = std::max(fit,
                     std::min(kFewestInParts, ShareOf(kMostNumbersInParts, size.numbers + more)));
    count = std::min({count, fit, ShareOf(kMostIntegers, size.integers)});
  }
  return count;
}

}  // namespace

size_t ScenariosToPlan(const ProblemData& problem, std::int64_t work) {
  // More than this many change a plan too little to pay for their time.
  constexpr std::int64_t kMost = 64;
  if (!problem.carried.empty()) return CopiesUpTo(kMost, problem, work);
  // Weighted ones stand where they matter, so fewer do as well as long as each block has one cost.
  constexpr std::int64_t kForSingleCosts = 32;
  // Only a few of them are in the tail. A row that is not in it is cheap, though.
  constexpr std::int64_t kForTail = 128;
  constexpr std::int64_t kFewestForTail = 32;
  const v1::Milp& base = problem.tasks->base()->milp();
  if (problem.aims.tail_weight > 0) {
    const bool is_linear = std::ranges::count(base.integer(), true) == 0;
    const std::int64_t row =
        std::min<std::int64_t>(VariableCount(base), kMostNumbers / kFewestForTail);
    return CopiesUpTo(is_linear && problem.data.cost_count() > 1 ? kForTail : kMost, problem, work,
                      row);
  }
  const Uncertainty::Origin& origin = problem.uncertainty->origins().front();
  bool are_single = true;
  bool are_curves = true;
  for (const RecourseBlock& block : FindBlocks(origin.bare, origin.stages)) {
    if (block.rows.empty() || block.costs.empty()) continue;
    are_single &= block.costs.size() == 1;
    are_curves &= RecourseCurve().Add(base, View(base.objective()), origin.stages, block, 1);
  }
  const std::int64_t most = are_single ? kForSingleCosts : kMost;
  return are_curves ? most : CopiesUpTo(most, problem, work);
}

}  // namespace solvent
