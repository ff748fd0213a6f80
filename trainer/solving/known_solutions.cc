#include "trainer/solving/known_solutions.h"

#include <algorithm>
#include <utility>

#include "common/quadratic.h"

namespace solvent {
namespace {

// Each look-up goes through them all, and each checkpoint holds them.
constexpr size_t kMostSolutions = 512;
constexpr size_t kMostValues = 4'000'000;

}  // namespace

void KnownSolutions::Add(Doubles solution) {
  const auto [added, is_new] = solutions_.emplace(solution.begin(), solution.end());
  if (!is_new) return;
  order_.push_back(added);
  values_ += solution.size();
  for (; order_.size() > kMostSolutions || values_ > kMostValues; order_.pop_front()) {
    values_ -= order_.front()->size();
    solutions_.erase(order_.front());
  }
}

Doubles KnownSolutions::Best(const v1::Milp& milp, Doubles objective, Doubles fallback,
                             bool relax) const {
  const double sign = MinimizingSign(milp);
  const double to_beat = sign * VaryingPartAt(milp, objective, fallback);
  std::vector<std::pair<double, size_t>> better;
  for (size_t i = 0; i < order_.size(); ++i) {
    if (order_[i]->size() != objective.size()) continue;
    const double value = sign * VaryingPartAt(milp, objective, *order_[i]);
    if (value < to_beat) better.emplace_back(value, i);
  }
  std::ranges::sort(better);
  for (const auto& [value, i] : better) {
    if (IsFeasible(milp, *order_[i], relax)) return *order_[i];
  }
  return fallback;
}

std::vector<Doubles> KnownSolutions::FeasibleFor(const v1::Milp& milp, bool relax) const {
  std::vector<Doubles> feasible = All();
  std::erase_if(feasible, [&](Doubles solution) { return !IsFeasible(milp, solution, relax); });
  return feasible;
}

std::vector<Doubles> KnownSolutions::All() const {
  std::vector<Doubles> all;
  all.reserve(order_.size());
  for (const auto& solution : order_) all.emplace_back(*solution);
  return all;
}

}  // namespace solvent
