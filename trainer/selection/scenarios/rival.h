// The distributions that a model stores whatever it decides by.
#ifndef SOLVENT_TRAINER_SELECTION_SCENARIOS_RIVAL_H_
#define SOLVENT_TRAINER_SELECTION_SCENARIOS_RIVAL_H_

#include <optional>
#include <span>
#include <vector>

#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/scenarios/held_out_scenarios.h"

namespace solvent {

// Forecasts of some samples, oldest first, by forecasters that had not seen them.
struct BaselineForecasts {
  std::vector<int> samples;
  // Of the baselines that are there, each with its `place`.
  std::vector<FittedForecaster> baselines;
};

// For a job that has no folds. It fits ridge once or, where scenarios matter, each baseline.
absl::StatusOr<BaselineForecasts> HoldOutBaselines(const ProblemData& problem,
                                                   const FitRequest& request);

// Returns the distribution that intervals come from, or nothing if there are too few samples.
// `forecast` has a row for each.
absl::StatusOr<std::optional<v1::Distribution>> FitForIntervals(const Dataset& data,
                                                                std::span<const int> samples,
                                                                const Predictions& forecast,
                                                                const FitRequest& request);

// Returns nothing where scenarios do not matter or cannot be made. The task alone takes `work`.
absl::StatusOr<std::optional<v1::Rival>> FitRival(const ScenarioSolves& job,
                                                  const BaselineForecasts& forecasts,
                                                  std::int64_t work, const FitRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SCENARIOS_RIVAL_H_
