#include "trainer/models/forecasters/inputs.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/checks.h"

namespace solvent {
namespace {

// Far outside the training range, these inverses would pass the solver's limit on costs.
constexpr double kLargestExponent = 100;
constexpr double kLargestSinh = 40;

double CostAt(const v1::Forecaster& forecaster, int column, double scaled) {
  const v1::ColumnScaling& scaling = forecaster.outputs();
  const double rising = forecaster.has_smearing() ? forecaster.smearing().rising(column) : 1;
  if (scaling.transform() == v1::TRANSFORM_ASINH) {
    const double falling = forecaster.has_smearing() ? forecaster.smearing().falling(column) : 1;
    const double exponential = std::exp(std::clamp(scaled, -kLargestSinh, kLargestSinh));
    scaled = (rising * exponential - falling / exponential) / 2;
  }
  const double value = scaled * scaling.scales(column) + scaling.centres(column);
  return scaling.transform() == v1::TRANSFORM_LOG
             ? rising * std::exp(std::min(value, kLargestExponent))
             : value;
}

absl::Status CheckScaling(const v1::ColumnScaling& scaling, int columns) {
  if (!v1::Transform_IsValid(scaling.transform()))
    return BadInput("unknown transform ", scaling.transform());
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("centres", View(scaling.centres()), columns, false));
  return CheckNumbers("scales", View(scaling.scales()), columns, true);
}

}  // namespace

double Scaled(const v1::ColumnScaling& scaling, int column, double value) {
  const bool is_log = scaling.transform() == v1::TRANSFORM_LOG;
  // A rare zero counts as a very low value.
  constexpr double kLogOfZero = -4;
  if (is_log && value <= 0) return kLogOfZero;
  const double centred =
      ((is_log ? std::log(value) : value) - scaling.centres(column)) / scaling.scales(column);
  return scaling.transform() == v1::TRANSFORM_ASINH && centred != 0 ? std::asinh(centred) : centred;
}

RowShape RowShapeOf(const v1::Forecaster& forecaster, int features, int costs, bool is_long) {
  RowShape shape{features, is_long ? 1 : costs};
  if (is_long)
    shape.inputs +=
        2 * forecaster.context_features_size() + (forecaster.known_costs().empty() ? 0 : 2);
  if (forecaster.corrects_forecast()) shape.inputs += shape.outputs;
  return shape;
}

InputRows::InputRows(const v1::Forecaster& forecaster, const Dataset& data)
    : forecaster_(forecaster),
      data_(data),
      shape_(
          RowShapeOf(forecaster, data.feature_count(), data.cost_count(), data.features_per_cost)),
      known_costs_(data.cost_count()) {
  const auto& known = forecaster.known_costs();
  for (const double level : forecaster.cost_levels()) mean_level_ += level / known.size();
  if (std::ranges::equal(known, data.cost_names)) {
    for (int k = 0; k < data.cost_count(); ++k) known_costs_[k] = k;
  } else if (!known.empty()) {
    // New samples may have other costs, or spell the same ones in another way.
    const NameIndex names({known.begin(), known.end()});
    for (int k = 0; k < data.cost_count(); ++k)
      known_costs_[k] = names.Find(data.cost_names[k]).value_or(std::nullopt);
  }
}

std::vector<double> InputRows::ContextMeans(int sample) const {
  std::vector<double> means(forecaster_.context_features_size());
  double count = 0;
  for (int k = 0; k < data_.cost_count() && !means.empty(); ++k) {
    if (!data_.Has(sample, k)) continue;
    ++count;
    const Doubles features = data_.FeaturesOfCost(sample, k);
    for (int i = 0; i < means.size(); ++i) means[i] += features[forecaster_.context_features(i)];
  }
  for (double& mean : means) mean /= std::max(count, 1.0);
  return means;
}

void InputRows::ForEach(int sample, Doubles forecast,
                        absl::FunctionRef<void(const InputRow&)> visit) {
  const bool is_long = data_.features_per_cost;
  const std::vector<double> means = is_long ? ContextMeans(sample) : std::vector<double>();
  for (int k = 0; k < data_.feature_rows(); ++k) {
    if (is_long && !data_.Has(sample, k)) continue;
    const Doubles features = data_.FeaturesOfCost(sample, k);
    row_.assign(features.begin(), features.end());
    for (int i = 0; i < means.size(); ++i)
      row_.insert(row_.end(), {means[i], features[forecaster_.context_features(i)] - means[i]});
    const std::optional<int> known = is_long ? known_costs_[k] : std::nullopt;
    if (is_long && !forecaster_.known_costs().empty()) {
      row_.push_back(known ? *known : (forecaster_.known_costs_size() - 1) / 2.0);
      row_.push_back(known ? forecaster_.cost_levels(*known) : mean_level_);
    }
    if (forecaster_.corrects_forecast())
      row_.insert(row_.end(), forecast.begin() + k, forecast.begin() + k + shape_.outputs);
    visit({k, known, row_});
  }
}

Predictions PredictRows(const v1::Forecaster& forecaster, const Dataset& data,
                        std::span<const Case> cases, const Predictions& given,
                        absl::FunctionRef<void(const ScaledRows&, std::span<float>)> add_outputs) {
  constexpr size_t kRowsAtOnce = 256;
  const size_t width = data.cost_names.size();
  Predictions predictions{width, std::vector<double>(cases.size() * width)};
  InputRows rows(forecaster, data);
  const RowShape shape = rows.shape();
  ScaledRows scaled{shape};
  // Where each row's outputs go among the predictions.
  std::vector<size_t> places;
  for (size_t i = 0; i < cases.size(); ++i) {
    rows.ForEach(cases[i].sample, given[i], [&](const InputRow& row) {
      for (int f = 0; f < shape.inputs; ++f)
        scaled.inputs.push_back(static_cast<float>(Scaled(forecaster.inputs(), f, row.inputs[f])));
      scaled.known_costs.push_back(row.known_cost);
      places.push_back(i * width + row.first_cost);
    });
    if (places.size() < kRowsAtOnce && i + 1 < cases.size()) continue;
    std::vector<float> outputs(places.size() * shape.outputs);
    add_outputs(scaled, outputs);
    for (size_t n = 0; n < outputs.size(); ++n) {
      const auto column = static_cast<int>(n % shape.outputs);
      const size_t place = places[n / shape.outputs] + column;
      if (!data.Has(cases[place / width].sample, place % width)) continue;
      const double start = forecaster.corrects_forecast()
                               ? Scaled(forecaster.outputs(), column, given.costs[place])
                               : 0;
      predictions.costs[place] = CostAt(forecaster, column, start + outputs[n]);
    }
    scaled.inputs.clear();
    scaled.known_costs.clear();
    places.clear();
  }
  return predictions;
}

absl::StatusOr<RowShape> CheckRows(const v1::Forecaster& forecaster, const v1::Inputs& inputs) {
  const int features = inputs.feature_names_size();
  const RowShape shape =
      RowShapeOf(forecaster, features, inputs.cost_names_size(), inputs.features_per_cost());
  SOLVENT_RETURN_IF_ERROR(Within("inputs", CheckScaling(forecaster.inputs(), shape.inputs)));
  SOLVENT_RETURN_IF_ERROR(Within("outputs", CheckScaling(forecaster.outputs(), shape.outputs)));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("cost_levels", View(forecaster.cost_levels()),
                                       forecaster.known_costs_size(), false));
  for (const int feature : forecaster.context_features())
    SOLVENT_RETURN_IF_ERROR(CheckRange("context_features", feature, 0, features - 1));
  if (!forecaster.has_smearing()) return shape;
  for (const auto* factors : {&forecaster.smearing().rising(), &forecaster.smearing().falling()})
    SOLVENT_RETURN_IF_ERROR(CheckNumbers("smearing", View(*factors), shape.outputs, true));
  return shape;
}

}  // namespace solvent
