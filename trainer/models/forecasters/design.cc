#include "trainer/models/forecasters/design.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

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

// Returns the numeric features that differ between the costs of one sample.
std::vector<int> ContextFeatures(const Dataset& data, std::span<const int> samples) {
  std::vector<bool> differs(data.feature_count());
  std::vector<bool> is_number(data.feature_count());
  for (const int sample : samples) {
    Doubles first;
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(sample, k)) continue;
      const Doubles values = data.FeaturesOfCost(sample, k);
      if (first.empty()) first = values;
      for (int f = 0; f < values.size(); ++f) {
        if (!IsRounding(std::abs(values[f] - first[f]) / 2, first[f])) differs[f] = true;
        if (values[f] != 0 && values[f] != 1) is_number[f] = true;
      }
    }
  }
  std::vector<int> features;
  for (int f = 0; f < data.feature_count(); ++f) {
    if (differs[f] && is_number[f]) features.push_back(f);
  }
  return features;
}

// Where variables come and go, each has too few samples to be told apart, and all are pooled.
void AddKnownCosts(const Dataset& data, std::span<const int> samples, v1::Forecaster& forecaster) {
  std::vector<double> sums(data.cost_count());
  std::vector<double> counts(data.cost_count());
  for (const int sample : samples) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(sample, k)) continue;
      sums[k] += data.Costs(sample)[k];
      ++counts[k];
    }
  }
  const double seen = static_cast<double>(std::ssize(counts) - std::ranges::count(counts, 0));
  if (2 * std::accumulate(counts.begin(), counts.end(), 0.0) <
      seen * static_cast<double>(samples.size()))
    return;
  for (int k = 0; k < data.cost_count(); ++k) {
    if (counts[k] == 0) continue;
    forecaster.add_known_costs(data.cost_names[k]);
    forecaster.add_cost_levels(sums[k] / counts[k]);
  }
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

}  // namespace

absl::StatusOr<v1::Forecaster> FitInputs(const ForecasterSpec& spec, const Dataset& data,
                                         std::span<const int> samples, const StopCheck& check) {
  const Response response = ForecasterKindNamed(spec.kind).response;
  const bool is_mean = response == Response::kNone && !spec.corrects_forecast;
  v1::Forecaster forecaster;
  forecaster.set_name(spec.name);
  forecaster.set_corrects_forecast(spec.corrects_forecast);
  if (data.features_per_cost && !spec.is_plain) {
    const std::vector<int> context = ContextFeatures(data, samples);
    forecaster.mutable_context_features()->Assign(context.begin(), context.end());
  }
  if (data.features_per_cost && (!spec.is_plain || data.absent.empty()))
    AddKnownCosts(data, samples, forecaster);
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
        if (data.Has(sample, row.first_cost + k))
          outputs[k].push_back(data.Costs(sample)[row.first_cost + k]);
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
  for (std::vector<double>& column : outputs) {
    SOLVENT_RETURN_IF_ERROR(check());
    AddColumn(std::move(column), /*is_input=*/false, StretchFor(response),
              *forecaster.mutable_outputs());
  }
  return forecaster;
}

double RecencyWeight(size_t index, size_t count) {
  constexpr double kHalfLives = 4;
  return std::exp2(-kHalfLives * (1 - static_cast<double>(index + 1) / static_cast<double>(count)));
}

absl::StatusOr<Design> MakeDesign(const v1::Forecaster& forecaster, const Dataset& data,
                                  std::span<const int> samples, DesignOptions options,
                                  const StopCheck& check) {
  // A held-out feature may be so far out that its square would overflow a float.
  constexpr double kFarthest = 1e6;
  const auto bounded = [&](double value) {
    return static_cast<float>(std::clamp(value, -kFarthest, kFarthest));
  };
  InputRows rows(forecaster, data);
  Design design{rows.shape()};
  const int inputs = options.has_inputs ? design.shape.inputs : 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    SOLVENT_RETURN_IF_ERROR(check());
    const int sample = samples[i];
    const Doubles forecast = ForecastFor(forecaster, data, sample);
    rows.ForEach(sample, forecast, [&](const InputRow& row) {
      for (int f = 0; f < inputs; ++f)
        design.inputs.push_back(bounded(Scaled(forecaster.inputs(), f, row.inputs[f])));
      for (int k = 0; k < design.shape.outputs; ++k) {
        const int cost = row.first_cost + k;
        const bool has = data.Has(sample, cost);
        double target = Scaled(forecaster.outputs(), k, data.Costs(sample)[cost]);
        if (!forecast.empty()) target -= Scaled(forecaster.outputs(), k, forecast[cost]);
        design.targets.push_back(has ? bounded(target) : 0);
        design.mask.push_back(has ? 1 : 0);
      }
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
  const double sum = std::accumulate(design.weights.begin(), design.weights.end(), 0.0);
  for (float& weight : design.weights)
    weight = static_cast<float>(weight * static_cast<double>(design.rows()) / sum);
  return design;
}

}  // namespace solvent
