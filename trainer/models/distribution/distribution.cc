#include "trainer/models/distribution/distribution.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/sha256.h"
#include "trainer/models/distribution/like_samples.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// Two costs that cross meet halfway. That may break another order, so the last pass only raises,
// which settles them all since the orders are sorted by their lower cost's usual value.
void KeepOrders(std::span<const v1::CostOrder* const> orders, std::vector<double>& costs) {
  constexpr int kPasses = 3;
  for (int pass = 0; pass <= kPasses; ++pass) {
    for (const v1::CostOrder* order : orders) {
      double& lower = costs[order->lower()];
      double& upper = costs[order->upper()];
      if (lower <= upper) continue;
      if (pass < kPasses) lower = std::midpoint(lower, upper);
      upper = lower;
    }
  }
}

}  // namespace

Shape Shape::Plain(size_t cases, size_t width) {
  return {{width, std::vector<double>(cases * width, 0)},
          {width, std::vector<double>(cases * width, 1)}};
}

void Shape::Mix(double weight, const Shape& other) {
  for (size_t at = 0; at < shifts.costs.size(); ++at) {
    shifts.costs[at] += weight * other.shifts.costs[at];
    stretches.costs[at] += weight * (other.stretches.costs[at] - 1);
  }
}

Shape Shape::Between(Predictions lows, Predictions highs) {
  // For normal errors, the two quantiles are this many mean absolute errors apart.
  constexpr double kUsualRange = 3.2;
  constexpr double kLeastStretch = 0.25;
  Shape shape{std::move(lows), std::move(highs)};
  for (size_t at = 0; at < shape.shifts.costs.size(); ++at) {
    const double low = shape.shifts.costs[at];
    const double high = shape.stretches.costs[at];
    shape.shifts.costs[at] = std::midpoint(low, high);
    shape.stretches.costs[at] = std::max((high - low) / kUsualRange, kLeastStretch);
  }
  return shape;
}

Predictions PlainSpreads(const v1::Distribution& distribution, Predictions predicted) {
  for (size_t at = 0; at < predicted.costs.size(); ++at) {
    const auto k = static_cast<int>(at % predicted.width);
    predicted.costs[at] =
        std::max(predicted.costs[at], distribution.least_spreads(k)) * distribution.spread_units(k);
  }
  return predicted;
}

Spread Shaped(Predictions centres, Predictions plain_spreads, const Shape& shape) {
  Spread spread{centres, std::move(centres), std::move(plain_spreads)};
  for (size_t at = 0; at < spread.spreads.costs.size(); ++at) {
    spread.locations.costs[at] += spread.spreads.costs[at] * shape.shifts.costs[at];
    spread.spreads.costs[at] *= shape.stretches.costs[at];
  }
  return spread;
}

Spread Locate(const v1::Distribution& distribution, const Dataset& data,
              std::span<const Case> cases, Predictions centres) {
  Predictions spreads = PlainSpreads(
      distribution,
      PredictGiven(distribution.spread(), distribution.spread().mean(), data, cases, centres));
  Shape shape = Shape::Plain(cases.size(), centres.width);
  if (const v1::ErrorQuantiles& quantiles = distribution.quantiles(); quantiles.has_low()) {
    shape.Mix(quantiles.weight(),
              Shape::Between(MakeForecaster(quantiles.low())->Predict(data, cases),
                             MakeForecaster(quantiles.high())->Predict(data, cases)));
  }
  if (distribution.has_like_samples()) {
    shape.Mix(distribution.like_samples().weight(),
              ShapeOf(distribution.like_samples(), distribution, data, cases));
  }
  return Shaped(std::move(centres), std::move(spreads), shape);
}

std::vector<double> CostsAt(const v1::Distribution& distribution, const Dataset& data, int sample,
                            const Spread& spread, size_t index, Doubles errors,
                            std::span<const int> blocks) {
  const Doubles centres = spread.centres[index];
  const Doubles locations = spread.locations[index];
  const Doubles spreads = spread.spreads[index];
  const std::span<const int> columns = distribution.columns();
  const Doubles lows = View(distribution.lows());
  const Doubles highs = View(distribution.highs());
  std::vector<double> costs(centres.begin(), centres.end());
  for (size_t k = 0; k < costs.size(); ++k) {
    if (data.Has(sample, k))
      costs[k] = std::clamp(locations[k] + spreads[k] * errors[columns[k]], lows[k], highs[k]);
  }
  std::vector<const v1::CostOrder*> kept;
  for (const v1::CostOrder& order : distribution.orders()) {
    const int lower = order.lower();
    const int upper = order.upper();
    if (data.Has(sample, lower) && data.Has(sample, upper) && centres[lower] <= centres[upper] &&
        (blocks.empty() || blocks[columns[lower]] == blocks[columns[upper]]))
      kept.push_back(&order);
  }
  KeepOrders(kept, costs);
  return costs;
}

Outlook SpreadOut(const v1::Distribution& distribution, const Dataset& data,
                  std::span<const Case> cases, const Spread& spread) {
  const size_t columns = distribution.column_count();
  Outlook outlook;
  for (size_t first = 0; first < distribution.errors_size(); first += columns) {
    const Doubles errors = View(distribution.errors()).subspan(first, columns);
    std::vector<double>& all = outlook.scenarios.emplace_back(spread.centres.width).costs;
    all.reserve(spread.centres.costs.size());
    for (size_t i = 0; i < cases.size(); ++i) {
      const std::vector<double> costs =
          CostsAt(distribution, data, cases[i].sample, spread, i, errors);
      all.insert(all.end(), costs.begin(), costs.end());
    }
  }
  return outlook;
}

int SharedColumnOf(std::string_view cost_name, int shared_columns) {
  return static_cast<unsigned char>(Sha256(FoldName(cost_name)).front()) % shared_columns;
}

v1::Distribution ForCosts(const v1::Distribution& distribution, const CostNames& names,
                          std::span<const std::string> other_names) {
  const std::vector<std::optional<int>> places = FindCosts(names, other_names);
  v1::Distribution other = distribution;
  const auto take = [&](Doubles own, double of_new, google::protobuf::RepeatedField<double>& all) {
    all.Clear();
    for (const std::optional<int> k : places) all.Add(k ? own[*k] : of_new);
  };
  const Doubles units = View(distribution.spread_units());
  take(units, std::accumulate(units.begin(), units.end(), 0.0) / names.size(),
       *other.mutable_spread_units());
  take(View(distribution.least_spreads()), std::ranges::min(distribution.least_spreads()),
       *other.mutable_least_spreads());
  take(View(distribution.lows()), std::ranges::min(distribution.lows()), *other.mutable_lows());
  take(View(distribution.highs()), std::ranges::max(distribution.highs()), *other.mutable_highs());
  other.clear_columns();
  std::vector<int> new_places(names.size(), -1);
  for (int k = 0; k < places.size(); ++k) {
    const std::optional<int> place = places[k];
    other.add_columns(place ? distribution.columns(*place)
                            : SharedColumnOf(other_names[k], distribution.shared_columns()));
    if (place) new_places[*place] = k;
  }
  other.clear_orders();
  for (const v1::CostOrder& order : distribution.orders()) {
    if (new_places[order.lower()] < 0 || new_places[order.upper()] < 0) continue;
    v1::CostOrder& kept = *other.add_orders();
    kept.set_lower(new_places[order.lower()]);
    kept.set_upper(new_places[order.upper()]);
  }
  return other;
}

}  // namespace solvent
