#include "trainer/selection/scenarios/threshold.h"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cstdint>
#include <numeric>
#include <vector>

#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/evaluation/tail_measure.h"

namespace solvent {
namespace {

HeldOutScenarios WithThreshold(const HeldOutScenarios& scenarios, double threshold) {
  v1::Planning planning = *scenarios.planning();
  planning.set_threshold(threshold);
  return scenarios.With(std::move(planning));
}

struct Outcomes {
  std::vector<double> objectives;
  // The mean of their quadratic terms.
  double quadratic = 0;
};

absl::StatusOr<Outcomes> OutcomesOf(const ScenarioSolves& job, const Policy& policy,
                                    std::span<const int> samples) {
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Played> played, Play(job, policy, samples));
  if (played.empty())
    return BadInput("`cvar`: no held-out sample has a plan that its recourse can repair");
  Outcomes outcomes;
  for (const Played& one : played) {
    outcomes.objectives.push_back(one.objective);
    outcomes.quadratic +=
        QuadraticAt(one.where.task->milp(), one.values) / static_cast<double>(played.size());
  }
  return outcomes;
}

double MeanOf(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

absl::StatusOr<HeldOutScenarios> AimAtTail(const ScenarioSolves& job,
                                           const HeldOutScenarios& scenarios,
                                           std::span<const int> samples,
                                           std::optional<double> known) {
  if (known) return WithThreshold(scenarios, *known);
  const TailMeasure measure = TailMeasure::Of(job.problem);
  SOLVENT_ASSIGN_OR_RETURN(const Outcomes of_mean, OutcomesOf(job, scenarios, samples));
  // The best plans have no worse a tail than those for the mean, and no better a mean. That
  // confines where their tail begins.
  const double highest = measure.sign * (measure.TailMean(of_mean.objectives) - of_mean.quadratic);
  const double mean = measure.sign * (MeanOf(of_mean.objectives) - of_mean.quadratic);
  const double width = (highest - mean) / (1 - measure.share);

  double best = highest;
  double least = kInfinity;
  absl::Status status;
  // It is convex in the threshold, unlike the measure itself. And a threshold that its own plans
  // bear out need not be the best: they pile their outcomes up at whatever they are given.
  const auto bound_at = [&](double place) {
    if (!status.ok()) return 0.0;
    const double threshold = highest - place * width;
    const absl::StatusOr<Outcomes> outcomes =
        OutcomesOf(job, WithThreshold(scenarios, threshold), samples);
    status = outcomes.status();
    if (!status.ok()) return 0.0;
    if (const double loss = MeanOf(measure.Losses(outcomes->objectives)); loss < least) {
      least = loss;
      best = threshold;
    }
    return MeanOf(
        measure.Losses(outcomes->objectives, threshold + measure.sign * outcomes->quadratic));
  };
  constexpr int kBits = 7;
  std::uintmax_t rounds = 8;
  if (width > 0) boost::math::tools::brent_find_minima(bound_at, 0.0, 1.0, kBits, rounds);
  SOLVENT_RETURN_IF_ERROR(status);
  return WithThreshold(scenarios, best);
}

}  // namespace solvent
