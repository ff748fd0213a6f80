#include "trainer/selection/scenarios/scenario_candidate.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/models/policies/scenarios.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/scenarios/spread.h"
#include "trainer/selection/scenarios/thinning.h"
#include "trainer/tasks/scenario_program.h"

namespace solvent {
namespace {

// Returns each sample's errors over their spreads, with NaN for a cost that it lacks.
std::vector<double> StandardErrors(const Dataset& data, std::span<const int> samples,
                                   const Predictions& forecast, const Predictions& spreads) {
  std::vector<double> errors;
  errors.reserve(forecast.costs.size());
  for (size_t row = 0; row < samples.size(); ++row) {
    for (size_t k = 0; k < forecast.width; ++k) {
      const double error = data.Costs(samples[row])[k] - forecast[row][k];
      errors.push_back(data.Has(samples[row], k) ? error / spreads[row][k] : std::nan(""));
    }
  }
  return errors;
}

// A cost that has always had one sign keeps it in every scenario.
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
}

}  // namespace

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

absl::StatusOr<std::optional<ScenarioCandidate>> TryScenarios(const RecipeContext& job,
                                                              const PointForecast& point,
                                                              const TrainedCandidate& average,
                                                              absl::Time deadline) {
  const Dataset& data = job.problem.data;
  const size_t earlier = point.held_out.size() - point.validated;
  const size_t count = std::min(earlier, AffordableScenarios(job.problem, job.strategy().work()));
  if (count < 2) return std::nullopt;
  job.context.observer.OnStage({.name = "trying scenarios",
                                .solves = 3 * static_cast<double>(point.validated),
                                .deadline = deadline});

  const std::uint64_t seed = job.space.training.seed;
  const int entries = job.problem.uncertainty->entry_count();
  const Predictions& forecast = point.forecasts->all();
  const FitRequest request{.seed = seed, .check = StopAt(job.context.stop, deadline)};
  SOLVENT_ASSIGN_OR_RETURN(FittedSpread spread,
                           FitSpread(data, point.held_out, forecast, entries, request));
  const std::vector<double> errors =
      StandardErrors(data, point.held_out, forecast, spread.held_out);

  ScenarioCandidate tried{{.model = average.model, .finalist = true}};
  v1::ScenarioPolicy& scenarios = *tried.candidate.model.mutable_scenarios();
  *scenarios.mutable_mixture() = average.model.point().mixture();
  *scenarios.mutable_spread() = std::move(spread.model);
  scenarios.mutable_least_spreads()->Assign(spread.least.begin(), spread.least.end());
  SetLimits(data, scenarios);
  const auto take_errors = [&](size_t samples) {
    const std::vector<double> thinned =
        ThinErrors(Doubles(errors).first(samples * forecast.width), forecast.width, entries, count);
    scenarios.mutable_errors()->Assign(thinned.begin(), thinned.end());
  };

  take_errors(earlier);
  const std::span<const int> validated = std::span(point.held_out).last(point.validated);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           ValidationCases(*job.problem.tasks, validated, seed, /*round=*/1));
  const Predictions spreads =
      ForecastTable(point.held_out, std::move(spread.held_out)).Predict(data, cases);
  std::vector<std::unique_ptr<Policy>> models;
  models.push_back(std::make_unique<OutlookTable>(
      validated, SpreadOut(scenarios, point.forecasts->Predict(data, cases), spreads)));
  const ScoringSolves options = job.Tuning().validation_solves;
  SOLVENT_ASSIGN_OR_RETURN(
      std::vector<CaseScores> scores,
      ScoreCases(job.problem, options, std::move(models), cases, deadline, job.solves));
  tried.scores = std::move(scores.front());
  take_errors(point.held_out.size());

  v1::Candidate& summary = tried.candidate.summary;
  summary.set_name(absl::StrCat("the average, with ", count, " scenarios"));
  summary.set_started_from(average.summary.name());
  summary.set_decision_focused(true);
  RecordScore(MeanOver(tried.scores), *SupervisionOf(job.problem), options.decisions.relax(),
              summary);
  return tried;
}

}  // namespace solvent
