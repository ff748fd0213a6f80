#include "trainer/selection/scenarios/threshold.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "common/status_macros.h"
#include "trainer/evaluation/tail_measure.h"

namespace solvent {
namespace {

HeldOutScenarios WithThreshold(const HeldOutScenarios& scenarios, double threshold) {
  v1::Planning planning = *scenarios.planning();
  planning.set_threshold(threshold);
  return scenarios.With(std::move(planning));
}

absl::StatusOr<std::vector<double>> ObjectivesOf(const ScenarioSolves& job, const Policy& policy,
                                                 std::span<const int> samples) {
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Played> played, Play(job, policy, samples));
  if (played.empty())
    return BadInput("`cvar`: no held-out sample has a plan that its recourse can repair");
  std::vector<double> objectives(played.size());
  std::ranges::transform(played, objectives.begin(), &Played::objective);
  return objectives;
}

}  // namespace

absl::StatusOr<HeldOutScenarios> AimAtTail(const ScenarioSolves& job,
                                           const HeldOutScenarios& scenarios,
                                           std::span<const int> samples,
                                           std::optional<double> start) {
  constexpr int kMostRounds = 6;
  // A threshold is right once it is this close, in units of the tail's mean excess over it.
  constexpr double kTolerance = 0.03;
  constexpr double kLongestStep = 5;
  const TailMeasure measure = TailMeasure::Of(job.problem);
  if (!start) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> of_mean,
                             ObjectivesOf(job, scenarios, samples));
    start = measure.Threshold(of_mean);
  }
  double threshold = *start;
  double best = threshold;
  double least = kInfinity;
  // The last threshold, and how far its plans' own was from it.
  std::optional<std::pair<double, double>> before;
  for (int round = 0; round < kMostRounds; ++round) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<double> objectives,
                             ObjectivesOf(job, WithThreshold(scenarios, threshold), samples));
    const std::vector<double> losses = measure.Losses(objectives);
    const double mean =
        std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size());
    if (mean < least) best = threshold;
    least = std::min(least, mean);
    const double own = measure.Threshold(objectives);
    const double gap = own - threshold;
    if (std::abs(gap) <= kTolerance * (measure.sign * measure.TailMean(objectives) - own)) break;
    // A secant step. The plans follow the threshold, so the gap alone would be too short.
    double stretch = 1;
    if (before && before->second != gap)
      stretch = (threshold - before->first) / (before->second - gap);
    before = {threshold, gap};
    threshold += gap * (stretch > 0 ? std::min(stretch, kLongestStep) : kLongestStep);
  }
  return WithThreshold(scenarios, best);
}

}  // namespace solvent
