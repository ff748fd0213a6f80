#include "trainer/models/distribution/checks.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/checks.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {
namespace {

// No job stores more. This bounds the program that a client's model can ask for.
constexpr int kMostStoredScenarios = 256;

absl::Status CheckScenarioErrors(Doubles errors, int columns) {
  const int count = std::clamp(static_cast<int>(errors.size()) / columns, 1, kMostStoredScenarios);
  return CheckNumbers("errors", errors, count * columns, /*positive=*/false);
}

absl::Status CheckPlaces(std::string_view field, std::span<const int> places, int count) {
  for (const int place : places) SOLVENT_RETURN_IF_ERROR(CheckRange(field, place, 0, count - 1));
  return absl::OkStatus();
}

absl::Status CheckQuantiles(const v1::ErrorQuantiles& quantiles, const v1::Inputs& inputs) {
  for (const v1::Forecaster* one : {&quantiles.low(), &quantiles.high()}) {
    if (one->corrects_forecast() || !one->has_trees())
      return BadInput("they must be trees that use no forecast");
    SOLVENT_RETURN_IF_ERROR(CheckForecaster(*one, inputs));
  }
  return CheckRange("weight", quantiles.weight(), 0, 1);
}

absl::Status CheckLikeSamples(const v1::LikeSamples& like, int columns, const v1::Inputs& inputs) {
  const int features = like.features_size();
  if (features == 0) return BadInput("features is empty");
  SOLVENT_RETURN_IF_ERROR(CheckPlaces("features", like.features(), inputs.feature_names_size()));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("scales", View(like.scales()), features, true));
  const int samples = std::max(like.places_size() / features, 1);
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("places", View(like.places()), samples * features, false));
  if (like.errors_size() != std::int64_t{samples} * columns)
    return BadInput("each sample needs an error for each column");
  return CheckRange("weight", like.weight(), 0, 1);
}

absl::Status CheckChances(const v1::Planning& planning, int columns) {
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("chances", View(planning.chances()), planning.errors_size(), /*positive=*/true));
  std::vector<double> sums(columns);
  for (int at = 0; at < planning.chances_size(); ++at) sums[at % columns] += planning.chances(at);
  if (std::ranges::all_of(sums, [](double sum) { return std::abs(sum - 1) < 1e-6; }))
    return absl::OkStatus();
  return BadInput("a column's chances do not add up to 1");
}

}  // namespace

absl::Status CheckDistribution(const v1::Distribution& distribution, const v1::Inputs& inputs) {
  const int width = inputs.cost_names_size();
  const int columns = distribution.column_count();
  SOLVENT_RETURN_IF_ERROR(CheckRange("column_count", columns, 1, distribution.errors_size()));
  SOLVENT_RETURN_IF_ERROR(CheckRange("shared_columns", distribution.shared_columns(),
                                     inputs.features_per_cost() ? 1 : 0, columns));
  SOLVENT_RETURN_IF_ERROR(CheckScenarioErrors(View(distribution.errors()), columns));
  if (distribution.columns_size() != width) return BadInput("each cost needs a column");
  SOLVENT_RETURN_IF_ERROR(CheckPlaces("columns", distribution.columns(), columns));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("least_spreads", View(distribution.least_spreads()), width, true));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("spread_units", View(distribution.spread_units()), width, true));
  if (distribution.lows_size() != width ||
      !std::ranges::equal(distribution.lows(), distribution.highs(), std::less_equal()))
    return BadInput("each cost needs a low, and a high that is not below it");
  for (const v1::CostOrder& order : distribution.orders())
    SOLVENT_RETURN_IF_ERROR(CheckPlaces("orders", {{order.lower(), order.upper()}}, width));
  if (distribution.has_quantiles())
    SOLVENT_RETURN_IF_ERROR(Within("quantiles", CheckQuantiles(distribution.quantiles(), inputs)));
  if (distribution.has_like_samples()) {
    SOLVENT_RETURN_IF_ERROR(
        Within("like_samples", CheckLikeSamples(distribution.like_samples(), columns, inputs)));
  }
  if (std::ranges::any_of(distribution.spread().forecasters(), &v1::Forecaster::has_network))
    return BadInput("the spread cannot come from a network");
  return Within("spread", CheckForecast(distribution.spread(), inputs));
}

absl::Status CheckPlanning(const v1::Planning& planning, const v1::Distribution& distribution) {
  const int columns = distribution.column_count();
  SOLVENT_RETURN_IF_ERROR(CheckScenarioErrors(View(planning.errors()), columns));
  SOLVENT_RETURN_IF_ERROR(CheckChances(planning, columns));
  if (planning.blocks_size() != columns || planning.of_entries_size() != columns)
    return BadInput("blocks and of_entries need a value for each column");
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("pivots", View(planning.pivots()), columns, false));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("threshold", {{planning.threshold()}}, 1, false));
  for (const v1::Guard& guard : planning.guards()) {
    SOLVENT_RETURN_IF_ERROR(CheckPlaces("a guard's columns", guard.columns(), columns));
    SOLVENT_RETURN_IF_ERROR(
        CheckNumbers("a guard's errors", View(guard.errors()), guard.columns_size(), false));
  }
  return CheckNumbers("other_guards", View(planning.other_guards()), planning.other_guards_size(),
                      false);
}

absl::Status CheckRival(const v1::StoredModel& model) {
  const v1::Rival& rival = model.rival();
  const v1::StoredBaselines& baselines = model.baselines();
  if (!v1::Rival::Centre_IsValid(rival.centre()) || !baselines.has_mean() ||
      (rival.centre() == v1::Rival::CENTRE_RIDGE && !baselines.has_ridge()) ||
      (rival.centre() == v1::Rival::CENTRE_BOOSTED_TREES && !baselines.has_boosted_trees()))
    return BadInput("the baselines lack its centre");
  SOLVENT_RETURN_IF_ERROR(
      Within("distribution", CheckDistribution(rival.distribution(), model.inputs())));
  if (!rival.has_planning()) return absl::OkStatus();
  return Within("planning", CheckPlanning(rival.planning(), rival.distribution()));
}

}  // namespace solvent
