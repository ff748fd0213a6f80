#include "trainer/selection/race.h"

#include <algorithm>
#include <cmath>

#include "trainer/solving/solve_strategy.h"

namespace solvent {

size_t Race::Survivors(size_t candidates) const {
  return std::max<size_t>(finalists, (candidates + 1) / 2);
}

bool Race::Stops(const ValidationScore& before, const ValidationScore& after) const {
  constexpr double kLeastGain = 0.02;
  const bool gained = after.failures < before.failures ||
                      before.regret - after.regret > kLeastGain * std::abs(before.regret);
  return needs_gains && !gained;
}

std::optional<Race> RaceOf(const v1::SolveStrategy& strategy) {
  if (!strategy.dear()) return std::nullopt;
  if (TrainingWork(strategy) >= kVeryDearWork)
    return Race{.first_epoch = 1, .finalists = 1, .needs_gains = true};
  return Race{.first_epoch = 5, .finalists = 2};
}

}  // namespace solvent
