#include "trainer/selection/scenarios/aiming.h"

#include <algorithm>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/held_out.h"
#include "trainer/selection/scenarios/threshold.h"

namespace solvent {

std::vector<int> SamplesToAimBy(const ProblemData& problem, const HeldOutDistribution& held_out,
                                std::int64_t work) {
  // However dear the plans are, there have to be about this many of the rare outcomes.
  constexpr double kRareOutcomes = 20;
  double rarest = problem.aims.tail_weight > 0 ? problem.aims.tail_share : 1;
  for (const Aims::Service& service : problem.aims.service)
    rarest = std::min(rarest, 1 - service.level);
  std::vector<int> samples = problem.data.Scorable(held_out.samples);
  const double count =
      std::max(static_cast<double>(AffordableSamples(samples.size(), work)),
               std::min(kRareOutcomes / rarest, static_cast<double>(samples.size())));
  samples.erase(samples.begin(), samples.end() - static_cast<std::ptrdiff_t>(count));
  return samples;
}

absl::StatusOr<Guarded> AimAtRisk(const ScenarioSolves& job, HeldOutScenarios scenarios,
                                  std::int64_t work, std::optional<double> threshold) {
  const Aims& aims = job.problem.aims;
  const std::vector<int> samples = SamplesToAimBy(job.problem, scenarios.held_out(), work);
  if (aims.tail_weight > 0) {
    SOLVENT_ASSIGN_OR_RETURN(scenarios, AimAtTail(job, scenarios, samples, threshold));
  }
  if (aims.service.empty()) return Guarded{std::move(scenarios)};
  return GuardService(job, scenarios, samples);
}

}  // namespace solvent
