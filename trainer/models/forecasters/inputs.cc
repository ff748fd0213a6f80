#include "trainer/models/forecasters/inputs.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace solvent {
namespace {

// Far outside the training range, these inverses would pass the solver's limit on costs.
constexpr double kLargestExponent = 100;
constexpr double kLargestSinh = 40;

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

double Unscaled(const v1::ColumnScaling& scaling, int column, double scaled) {
  if (scaling.transform() == v1::TRANSFORM_ASINH)
    scaled = std::sinh(std::clamp(scaled, -kLargestSinh, kLargestSinh));
  const double value = scaled * scaling.scales(column) + scaling.centres(column);
  return scaling.transform() == v1::TRANSFORM_LOG ? std::exp(std::min(value, kLargestExponent))
                                                  : value;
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

}  // namespace solvent
