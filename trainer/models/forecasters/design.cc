#include "trainer/models/forecasters/design.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "common/status_macros.h"
#include "trainer/models/feature_scaling.h"
#include "trainer/models/forecasters/forecaster_kind.h"

namespace solvent {
namespace {

using Response = ForecasterKind::Response;

// The scaling is fitted to about this many rows, spread over the samples.
constexpr double kRowsForScaling = 8192;

double MedianOf(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

bool IsIndicator(Doubles values) {
  return std::ranges::all_of(values, [](double value) { return value == 0 || value == 1; });
}

// How far from its centre a column passes from linear to logarithmic under asinh, in deviations. A
// linear model has nothing else to bend with, so its usual values are left nearly as they are.
double StretchFor(Response response) { return response == Response::kLinear ? 3 : 1; }

void AddColumn(std::vector<double> values, bool is_input, double stretch,
               v1::ColumnScaling& scaling) {
  if (scaling.transform() == v1::TRANSFORM_LOG) {
    std::erase_if(values, [](double value) { return value <= 0; });
    for (double& value : values) value = std::log(value);
  }
  // Standardized, a rare label would stand far out, and escape the penalty on its slope.
  if (values.empty() || (is_input && IsIndicator(values))) {
    scaling.add_centres(0);
    scaling.add_scales(0.5);
    return;
  }
  const auto count = static_cast<double>(values.size());
  double centre = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const double spread = std::sqrt(squares / count);
  double scale = spread;
  if (scaling.transform() == v1::TRANSFORM_ASINH) {
    // This makes the median deviation of a normal distribution its standard deviation.
    constexpr double kNormalConsistency = 1.4826;
    centre = MedianOf(values);
    for (double& value : values) value = std::abs(value - centre);
    const double deviation = kNormalConsistency * MedianOf(std::move(values));
    scale = stretch * (deviation > 1e-3 * spread ? deviation : spread);
  }
  scaling.add_centres(centre);
  if (is_input) {
    // Trees would split on a constant's rounding errors however small, so this scale erases them.
    scaling.add_scales(IsRounding(spread, centre) ? std::numeric_limits<double>::max() : scale);
  } else {
    scaling.add_scales(spread > 1e-7 * std::abs(centre) ? scale
                                                        : (centre == 0 ? 1 : std::abs(centre)));
  }
}

// Whether a feature is a quantity, such as last week's sales, that a cost may be in proportion to.
bool IsMagnitude(Doubles values) {
  if (values.empty()) return false;
  const auto [least, most] = std::ranges::minmax(values);
  return least > 0 && most > 2 * least;
}

Doubles ForecastFor(const v1::Forecaster& forecaster, const Dataset& data, int sample) {
  return forecaster.corrects_forecast() ? data.Forecast(sample) : Doubles();
}

// The mean is fitted even when the time is up, and makes no use of its inputs' scaling, so on a
// table of many features it takes fewer rows.
double RowsForScaling(bool is_mean, RowShape shape) {
  constexpr double kValuesForConstant = 2e6;
  return is_mean ? std::min(kRowsForScaling, kValuesForConstant / shape.inputs) : kRowsForScaling;
}

// Returns a factor for each cost that makes the mean unit of its bound column 1. A table's prices
// and its demands are in different units, and neither may drown the other.
std::vector<double> ColumnFactors(const Dataset& data, std::span<const int> costs, Doubles units) {
  std::vector<double> sums(data.cost_count());
  std::vector<double> counts(data.cost_count());
  // The first cost of each column stands for it.
  std::vector<int> firsts(data.cost_count());
  absl::flat_hash_map<std::string_view, int> first_of_column;
  for (int k = 0; k < data.bound_columns.size(); ++k)
    firsts[k] = first_of_column.try_emplace(data.bound_columns[k], k).first->second;
  for (size_t row = 0; row < costs.size(); ++row) {
    sums[firsts[costs[row]]] += units[row];
    ++counts[firsts[costs[row]]];
  }
  std::vector<double> factors;
  factors.reserve(firsts.size());
  for (const int first : firsts) factors.push_back(counts[first] / sums[first]);
  return factors;
}

// The noise of a count grows about as the root of its level, so in units of the level its variance
// is inverse to that. Such weights also make the forecasts add up to the costs.
void WeighByUnits(const Dataset& data, std::span<const int> costs, Doubles units, Design& design) {
  const std::vector<double> factors = ColumnFactors(data, costs, units);
  for (size_t row = 0; row < costs.size(); ++row)
    design.weights[row] *= static_cast<float>(units[row] * factors[costs[row]]);
}

// A held-out feature may be so far out that its square would overflow a float.
float BoundedFloat(double value) {
  constexpr double kFarthest = 1e6;
  return static_cast<float>(std::clamp(value, -kFarthest, kFarthest));
}

void AddTargets(const v1::ColumnScaling& scaling, const InputRow& row, Doubles costs,
                Doubles forecast, Design& design) {
  for (int k = 0; k < row.costs.size(); ++k) {
    const int cost = row.costs[k];
    double target = 0;
    if (cost != kNoCost) target = Scaled(scaling, k, row.units.FromCost(costs[cost]));
    if (cost != kNoCost && !forecast.empty())
      target -= Scaled(scaling, k, row.units.FromCost(forecast[cost]));
    design.targets.push_back(BoundedFloat(target));
    design.mask.push_back(cost != kNoCost ? 1 : 0);
  }
}

}  // namespace

absl::Status FitScaling(const ForecasterSpec& spec, const Dataset& data,
                        std::span<const int> samples, const StopCheck& check,
                        v1::Forecaster& forecaster) {
  const Response response = ForecasterKindNamed(spec.kind).response;
  const bool is_mean = response == Response::kNone && !spec.corrects_forecast;
  InputRows rows(forecaster, data);
  std::vector<std::vector<double>> inputs(rows.shape().inputs);
  std::vector<std::vector<double>> outputs(rows.shape().outputs);
  for (size_t i = 0; i < samples.size(); ++i) {
    const int sample = samples[i];
    const double share = static_cast<double>(i + 1) / static_cast<double>(samples.size());
    if (static_cast<double>(inputs[0].size()) >= share * RowsForScaling(is_mean, rows.shape()))
      continue;
    SOLVENT_RETURN_IF_ERROR(check());
    rows.ForEach(sample, ForecastFor(forecaster, data, sample), [&](const InputRow& row) {
      for (int f = 0; f < inputs.size(); ++f) inputs[f].push_back(row.inputs[f]);
      for (int k = 0; k < outputs.size(); ++k) {
        if (row.costs[k] != kNoCost)
          outputs[k].push_back(row.units.FromCost(data.Costs(sample)[row.costs[k]]));
      }
    });
  }
  const bool logs_inputs = spec.transform == v1::TRANSFORM_LOG && response == Response::kLinear &&
                           !spec.is_plain && std::ranges::any_of(inputs, IsMagnitude);
  v1::ColumnScaling& scaling = *forecaster.mutable_inputs();
  // Trees see only the order of an input's values, so theirs need no transform.
  if ((spec.transform == v1::TRANSFORM_ASINH && response != Response::kOrdinal) || logs_inputs)
    scaling.set_transform(v1::TRANSFORM_ASINH);
  forecaster.mutable_outputs()->set_transform(spec.transform);
  for (std::vector<double>& column : inputs) {
    SOLVENT_RETURN_IF_ERROR(check());
    if (logs_inputs && IsMagnitude(column)) {
      // Far from a centre of zero, asinh is a logarithm that stays finite.
      scaling.add_centres(0);
      scaling.add_scales(MedianOf(std::move(column)) / 20);
    } else {
      AddColumn(std::move(column), /*is_input=*/true, StretchFor(response), scaling);
    }
  }
  for (const int input : LabelInputs(forecaster, data)) {
    scaling.set_centres(input, 0);
    scaling.set_scales(input, 1);
  }
  for (std::vector<double>& column : outputs) {
    SOLVENT_RETURN_IF_ERROR(check());
    AddColumn(std::move(column), /*is_input=*/false, StretchFor(response),
              *forecaster.mutable_outputs());
  }
  return absl::OkStatus();
}

double RecencyWeight(size_t index, size_t count) {
  constexpr double kHalfLives = 4;
  return std::exp2(-kHalfLives * (1 - static_cast<double>(index + 1) / static_cast<double>(count)));
}

absl::StatusOr<Design> MakeDesign(const v1::Forecaster& forecaster, const Dataset& data,
                                  std::span<const int> samples, DesignOptions options,
                                  const StopCheck& check) {
  InputRows rows(forecaster, data);
  Design design{rows.shape()};
  design.label_inputs = LabelInputs(forecaster, data);
  if (rows.features().is_per_cost()) design.known_cost_count = forecaster.known_costs_size();
  const int inputs = options.has_inputs ? design.shape.inputs : 0;
  std::vector<int> costs;
  std::vector<double> units;
  for (size_t i = 0; i < samples.size(); ++i) {
    SOLVENT_RETURN_IF_ERROR(check());
    const int sample = samples[i];
    const Doubles forecast = ForecastFor(forecaster, data, sample);
    rows.ForEach(sample, forecast, [&](const InputRow& row) {
      for (int f = 0; f < inputs; ++f)
        design.inputs.push_back(BoundedFloat(Scaled(forecaster.inputs(), f, row.inputs[f])));
      AddTargets(forecaster.outputs(), row, data.Costs(sample), forecast, design);
      costs.push_back(row.costs.front());
      units.push_back(row.units.size);
      design.weights.push_back(
          options.favours_recent ? static_cast<float>(RecencyWeight(i, samples.size())) : 1);
      design.known_costs.push_back(row.known_cost.value_or(-1));
    });
    design.sample_ends.push_back(design.rows());
  }
  if (!options.has_inputs) {
    design.shape.inputs = 1;
    design.inputs.resize(design.rows());
  }
  if (forecaster.has_level_units()) WeighByUnits(data, costs, units, design);
  const double sum = std::accumulate(design.weights.begin(), design.weights.end(), 0.0);
  for (float& weight : design.weights)
    weight = static_cast<float>(weight * static_cast<double>(design.rows()) / sum);
  return design;
}

}  // namespace solvent
