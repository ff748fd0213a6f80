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

// The best of many epochs flatters a correction, so a small gain here is none on fresh samples.
bool Race::CannotBeKept(int epoch, const ValidationScore& best) const {
  if (!start || epoch < kFirstHopelessEpoch) return false;
  if (best.failures != start->failures) return best.failures > start->failures && epoch >= 8;
  const double least_gain = epoch < 8 ? -0.02 : (epoch < 16 ? 0.01 : 0.02);
  return start->regret - best.regret <= least_gain * std::abs(start->regret);
}

Race RaceWithoutLosers() { return {.first_epoch = kFirstHopelessEpoch, .finalists = INT32_MAX}; }

std::optional<Race> RaceOf(const v1::SolveStrategy& strategy) {
  if (!strategy.dear()) return std::nullopt;
  if (TrainingWork(strategy) >= kVeryDearWork)
    return Race{.first_epoch = 1, .finalists = 1, .needs_gains = true};
  return Race{.first_epoch = 5, .finalists = 2};
}

}  // namespace solvent
