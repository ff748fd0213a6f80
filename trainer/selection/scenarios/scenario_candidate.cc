#include "trainer/selection/scenarios/scenario_candidate.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/models/policies/scenarios.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/scenarios/spread.h"
#include "trainer/selection/scenarios/standard_errors.h"
#include "trainer/tasks/scenario_program.h"

namespace solvent {
namespace {

// A cost that has always had one sign keeps it in every scenario. A series of a long table that has
// had neither, since it has yet to start, may have any that the others have.
void SetLimits(const Dataset& data, v1::ScenarioPolicy& scenarios) {
  for (int k = 0; k < data.cost_count(); ++k) {
    const auto ever = [&](double sign) {
      const auto has_sign = [&](int sample) { return sign * data.Costs(sample)[k] > 0; };
      return std::ranges::any_of(data.train, has_sign) ||
             std::ranges::any_of(data.validation, has_sign);
    };
    scenarios.add_lows(ever(-1) ? -kInfinity : 0);
    scenarios.add_highs(ever(1) ? kInfinity : 0);
  }
  const double low = std::ranges::min(scenarios.lows());
  const double high = std::ranges::max(scenarios.highs());
  for (int k = 0; k < data.cost_count() && data.features_per_cost; ++k) {
    if (scenarios.lows(k) != scenarios.highs(k)) continue;
    scenarios.set_lows(k, low);
    scenarios.set_highs(k, high);
  }
}

// How many scenarios a program may have, where the task alone takes this much counted work.
size_t AffordableScenarios(const ProblemData& problem, std::int64_t work) {
  // More than this many change a plan too little to pay for their time.
  constexpr std::int64_t kMostScenarios = 64;
  // What all the scenarios together may add: variables, rows and nonzeros, and integer variables.
  constexpr std::int64_t kMostNumbers = 40'000;
  constexpr std::int64_t kMostIntegers = 256;
  // Where the task alone is slow to solve, each scenario is taken to cost as much again.
  constexpr std::int64_t kMostWork = 1'000'000;
  constexpr std::int64_t kFewestForWork = 8;
  const auto share = [](std::int64_t most, std::int64_t each) {
    return most / std::max<std::int64_t>(each, 1);
  };
  std::int64_t count = std::clamp(share(kMostWork, work), kFewestForWork, kMostScenarios);
  for (const Uncertainty::Origin& origin : problem.uncertainty->origins()) {
    const ScenarioSize size = SizeOfScenario(origin.bare.milp(), origin.stages);
    count =
        std::min({count, share(kMostNumbers, size.numbers), share(kMostIntegers, size.integers)});
  }
  return count;
}

absl::StatusOr<v1::ScenarioPolicy> FitScenarios(const ProblemData& problem,
                                                std::span<const int> samples,
                                                const ForecastTable& forecasts, size_t count,
                                                const FitRequest& request) {
  const Dataset& data = problem.data;
  const int entries = problem.uncertainty->entry_count();
  const Predictions forecast = forecasts.Predict(data, WithoutTasks(samples));
  SOLVENT_ASSIGN_OR_RETURN(FittedSpread spread,
                           FitSpread(data, samples, forecast, entries, request));
  v1::ScenarioPolicy scenarios;
  SetErrors(data, samples, forecast, spread.held_out, entries, count, scenarios);
  *scenarios.mutable_spread() = std::move(spread.model);
  scenarios.mutable_least_spreads()->Assign(spread.least.begin(), spread.least.end());
  SetLimits(data, scenarios);
  return scenarios;
}

}  // namespace

absl::StatusOr<std::optional<ScenarioCandidate>> MakeScenarios(const RecipeContext& job,
                                                               const HeldOut& samples,
                                                               const PointForecast& point,
                                                               std::span<const int> tried,
                                                               absl::Time deadline) {
  const size_t count =
      std::min(samples.early.size(), AffordableScenarios(job.problem, job.strategy().work()));
  if (count < 2) return std::nullopt;
  job.context.observer.OnStage({.name = "making scenarios", .deadline = deadline});
  const FitRequest request{.seed = job.space.training.seed,
                           .check = StopAt(job.context.stop, deadline)};
  absl::StatusOr<v1::ScenarioPolicy> scenarios =
      FitScenarios(job.problem, samples.all, *point.by_error.kept, count, request);
  if (absl::IsDeadlineExceeded(scenarios.status())) return std::nullopt;
  ScenarioCandidate made{{.model = point.mixture.model}};
  SOLVENT_ASSIGN_OR_RETURN(*made.candidate.model.mutable_scenarios(), std::move(scenarios));
  // Weights that follow a point forecast's regret favour a bias, which scenarios have no need of.
  *made.candidate.model.mutable_scenarios()->mutable_mixture() =
      point.mixture.model.forecast().mean();
  const std::string& start = point.mixture.summary.name();
  made.candidate.summary.set_name(absl::StrCat(start, ", with ", count, " scenarios"));
  made.candidate.summary.set_started_from(start);

  scenarios = FitScenarios(job.problem, samples.early, *point.by_error.on_trial, count, request);
  if (absl::IsDeadlineExceeded(scenarios.status())) return made;
  SOLVENT_RETURN_IF_ERROR(scenarios.status());
  const std::vector<Case> cases = WithoutTasks(tried);
  const Predictions centres = point.by_error.on_trial->Predict(job.problem.data, cases);
  made.on_trial = std::make_unique<OutlookTable>(
      tried, SpreadOut(*scenarios, job.problem.data, cases, centres));
  return made;
}

}  // namespace solvent
