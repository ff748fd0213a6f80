#include "trainer/models/forecasters/rows/inputs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/checks.h"
#include "trainer/models/forecasters/forecaster.h"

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

absl::Status CheckLevelUnits(const v1::Forecaster& forecaster, TableShape table) {
  if (!HasRowForEachCost(forecaster, table)) return BadInput("it needs a row for each cost");
  const v1::LevelUnits& units = forecaster.level_units();
  const int last = FeaturesInRow(forecaster, table) - 1;
  if (units.has_level_feature())
    SOLVENT_RETURN_IF_ERROR(CheckRange("level_feature", units.level_feature(), 0, last));
  for (const int feature : units.relative_features())
    SOLVENT_RETURN_IF_ERROR(CheckRange("relative_features", feature, 0, last));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("other_floor", {{units.other_floor()}}, 1, true));
  return CheckNumbers("floors", View(units.floors()), forecaster.known_costs_size(), true);
}

absl::Status CheckForOtherCosts(const v1::Forecaster& others, const v1::Inputs& inputs) {
  if (!others.has_perceptron() || others.corrects_forecast() ||
      others.layout_case() != v1::Forecaster::LAYOUT_NOT_SET)
    return BadInput("it must be a perceptron, with no layout and no use of the user's forecast");
  return CheckForecaster(others, inputs);
}

// Checks the fields from which InputRows makes the inputs.
absl::Status CheckArrangement(const v1::Forecaster& forecaster, const v1::Inputs& inputs) {
  const TableShape table = TableShape::Of(inputs);
  SOLVENT_RETURN_IF_ERROR(CheckLayout(forecaster, table));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("cost_levels", View(forecaster.cost_levels()),
                                       forecaster.known_costs_size(), false));
  if (!forecaster.cost_labels().empty() &&
      (forecaster.known_costs().empty() ||
       forecaster.cost_labels_size() % forecaster.known_costs_size() != 0))
    return BadInput("each known cost needs as many labels");
  for (const int feature : forecaster.context_features()) {
    SOLVENT_RETURN_IF_ERROR(
        CheckRange("context_features", feature, 0, FeaturesInRow(forecaster, table) - 1));
  }
  if (forecaster.has_level_units())
    SOLVENT_RETURN_IF_ERROR(Within("level_units", CheckLevelUnits(forecaster, table)));
  if (forecaster.has_recent_level()) {
    SOLVENT_RETURN_IF_ERROR(
        Within("recent_level", CheckRecentLevel(forecaster.recent_level(), table.features)));
  }
  if (const v1::Trend& trend = forecaster.trend();
      forecaster.has_trend() &&
      !(std::isfinite(trend.latest()) && std::isfinite(trend.span()) && trend.span() > 0))
    return BadInput("a trend needs a finite time and a finite, positive span");
  if (!forecaster.has_row_for_each_sample()) return absl::OkStatus();
  return Within("for_other_costs",
                CheckForOtherCosts(forecaster.row_for_each_sample().for_other_costs(), inputs));
}

int LabelsOfEachCost(const v1::Forecaster& forecaster) {
  return forecaster.cost_labels_size() / std::max(forecaster.known_costs_size(), 1);
}

// How many inputs a cost's row has before its labels.
int InputsBeforeLabels(const v1::Forecaster& forecaster, TableShape table) {
  return FeaturesInRow(forecaster, table) + 2 * forecaster.context_features_size() +
         (forecaster.known_costs().empty() ? 0 : 2);
}

RowShape RowShapeOf(const v1::Forecaster& forecaster, TableShape table) {
  RowShape shape{FeaturesInRow(forecaster, table),
                 table.is_long ? forecaster.known_costs_size() : table.costs};
  if (HasRowForEachCost(forecaster, table))
    shape = {InputsBeforeLabels(forecaster, table) + LabelsOfEachCost(forecaster), 1};
  if (forecaster.has_trend()) ++shape.inputs;
  if (forecaster.corrects_forecast()) shape.inputs += shape.outputs;
  return shape;
}

double TrendAt(const v1::Trend& trend, Doubles times, int sample) {
  return times.empty() ? 0 : std::min((times[sample] - trend.latest()) / trend.span(), 1.0);
}

// Returns the least forecast of each of the data's costs.
std::vector<double> LeastForecasts(const v1::Forecaster& forecaster, const Dataset& data,
                                   const FeatureRows& rows) {
  std::vector<double> least(data.cost_count(), -kInfinity);
  for (int k = 0; k < data.cost_count() && !forecaster.never_negative().empty(); ++k) {
    const int place =
        data.features_per_cost ? rows.KnownCost(k).value_or(forecaster.known_costs_size()) : k;
    if (forecaster.never_negative(place)) least[k] = 0;
  }
  return least;
}

// Returns zeros or, if the data has a cost for which the rows have no output, others' forecasts.
Predictions FirstPredictions(const v1::Forecaster& forecaster, const Dataset& data,
                             std::span<const Case> cases, const FeatureRows& rows) {
  const size_t width = data.cost_names.size();
  if (rows.outputs().size() - std::ranges::count(rows.outputs(), kNoCost) == width)
    return {width, std::vector<double>(cases.size() * width)};
  return PredictGiven(forecaster.row_for_each_sample().for_other_costs(), data, cases, {});
}

// Where one output of a row goes among the predictions.
struct Destination {
  size_t index = 0;
  int cost = kNoCost;
  RowUnits units;
};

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

std::vector<int> LabelInputs(const v1::Forecaster& forecaster, const Dataset& data) {
  std::vector<int> inputs(LabelsOfEachCost(forecaster));
  std::iota(inputs.begin(), inputs.end(), InputsBeforeLabels(forecaster, TableShape::Of(data)));
  return inputs;
}

InputRows::InputRows(const v1::Forecaster& forecaster, const Dataset& data)
    : forecaster_(forecaster),
      data_(data),
      features_(forecaster, data),
      shape_(RowShapeOf(forecaster, TableShape::Of(data))),
      levels_(forecaster, data) {
  for (const double level : forecaster.cost_levels())
    mean_level_ += level / forecaster.known_costs_size();
  const auto& floors = forecaster.level_units().floors();
  for (int k = 0; k < floors.size(); ++k)
    usual_log_size_ += std::log(std::abs(forecaster.cost_levels(k)) + floors[k]) / floors.size();
}

double InputRows::MeanOf(std::optional<int> known_cost) const {
  return known_cost ? forecaster_.cost_levels(*known_cost) : mean_level_;
}

void InputRows::AddKnownCost(std::optional<int> known_cost) {
  const int count = forecaster_.known_costs_size();
  row_.push_back(known_cost ? *known_cost : (count - 1) / 2.0);
  row_.push_back(MeanOf(known_cost));
  for (const int label : PartOfCost(forecaster_.cost_labels(), known_cost.value_or(0), count))
    row_.push_back(known_cost ? label : -1);
}

RowUnits InputRows::ToLevelUnits(std::optional<int> known_cost, std::span<double> features) const {
  if (!forecaster_.has_level_units()) return {};
  const v1::LevelUnits& fitted = forecaster_.level_units();
  const double level =
      fitted.has_level_feature() ? features[fitted.level_feature()] : MeanOf(known_cost);
  const RowUnits units{
      level, std::abs(level) + (known_cost ? fitted.floors(*known_cost) : fitted.other_floor())};
  for (const int f : fitted.relative_features()) features[f] = units.FromCost(features[f]);
  if (!fitted.has_level_feature()) return units;
  // What the model has learned of sizes is entangled with the known series' labels. A new series
  // has none of those, so it counts as one of usual size, though in units of its own level.
  const bool is_new = !known_cost && !forecaster_.known_costs().empty();
  features[fitted.level_feature()] = is_new ? usual_log_size_ : std::log(units.size);
  return units;
}

const InputRow& InputRows::Finish(int sample, Doubles forecast, InputRow& row) {
  // A level that has been moved back to the latest one has had the trend taken out of it.
  if (forecaster_.has_trend())
    row_.push_back((1 - recentred_.share) *
                   TrendAt(forecaster_.trend(), data_.timeline.times(), sample));
  for (size_t k = 0; k < row.costs.size() && forecaster_.corrects_forecast(); ++k)
    row_.push_back(row.costs[k] == kNoCost ? 0 : row.units.FromCost(forecast[row.costs[k]]));
  row.inputs = row_;
  return row;
}

std::vector<double> InputRows::ContextMeans() const {
  const auto& context = forecaster_.context_features();
  const auto is_known = [&](int cost) { return features_.KnownCost(cost).has_value(); };
  // A large new series would otherwise move the forecasts of all the others.
  const bool skips_new = !data_.bound_columns.empty() && std::ranges::any_of(costs_, is_known);
  std::vector<double> means(context.size());
  int count = 0;
  for (size_t n = 0; n < costs_.size(); ++n) {
    if (skips_new && !is_known(costs_[n])) continue;
    ++count;
    for (int i = 0; i < context.size(); ++i)
      means[i] += all_features_[n * features_.width() + context[i]];
  }
  for (double& mean : means) mean /= std::max(count, 1);
  return means;
}

Doubles InputRows::FeaturesOf(int sample) const {
  return recentred_.features.empty() ? data_.Features(sample) : Doubles(recentred_.features);
}

void InputRows::VisitCosts(int sample, Doubles forecast,
                           absl::FunctionRef<void(const InputRow&)> visit) {
  const size_t width = features_.width();
  const auto& context = forecaster_.context_features();
  units_.clear();
  all_features_.clear();
  for (int k = 0; k < data_.cost_count(); ++k) {
    if (!data_.Has(sample, k)) continue;
    costs_.push_back(k);
    features_.AppendCost(FeaturesOf(sample), k, all_features_);
    const std::span<double> features = std::span(all_features_).last(width);
    units_.push_back(recentred_.units.Then(ToLevelUnits(features_.KnownCost(k), features)));
  }
  const std::vector<double> means = ContextMeans();
  for (size_t n = 0; n < costs_.size(); ++n) {
    const Doubles features = Doubles(all_features_).subspan(n * width, width);
    InputRow row{{&costs_[n], 1}, features_.KnownCost(costs_[n]), units_[n]};
    row_.assign(features.begin(), features.end());
    for (int i = 0; i < context.size(); ++i)
      row_.insert(row_.end(), {means[i], features[context[i]] - means[i]});
    if (!forecaster_.known_costs().empty()) AddKnownCost(row.known_cost);
    visit(Finish(sample, forecast, row));
  }
}

void InputRows::ForEach(int sample, Doubles forecast,
                        absl::FunctionRef<void(const InputRow&)> visit) {
  costs_.clear();
  recentred_ = levels_.Recentre(sample);
  if (features_.is_per_cost()) {
    VisitCosts(sample, forecast, visit);
    return;
  }
  for (const int cost : features_.outputs())
    costs_.push_back(cost != kNoCost && data_.Has(sample, cost) ? cost : kNoCost);
  row_.clear();
  features_.AppendSample(sample, FeaturesOf(sample), row_);
  InputRow row{.costs = costs_, .units = recentred_.units};
  visit(Finish(sample, forecast, row));
}

Predictions PredictRows(const v1::Forecaster& forecaster, const Dataset& data,
                        std::span<const Case> cases, const Predictions& given,
                        absl::FunctionRef<void(const ScaledRows&, std::span<float>)> add_outputs) {
  constexpr size_t kRowsAtOnce = 256;
  InputRows rows(forecaster, data);
  Predictions predictions = FirstPredictions(forecaster, data, cases, rows.features());
  const std::vector<double> least = LeastForecasts(forecaster, data, rows.features());
  const RowShape shape = rows.shape();
  ScaledRows scaled{shape};
  std::vector<Destination> destinations;
  for (size_t i = 0; i < cases.size(); ++i) {
    rows.ForEach(cases[i].sample, given[i], [&](const InputRow& row) {
      for (int f = 0; f < shape.inputs; ++f)
        scaled.inputs.push_back(static_cast<float>(Scaled(forecaster.inputs(), f, row.inputs[f])));
      scaled.known_costs.push_back(row.known_cost);
      for (const int cost : row.costs) destinations.push_back({i, cost, row.units});
    });
    if (scaled.known_costs.size() < kRowsAtOnce && i + 1 < cases.size()) continue;
    std::vector<float> outputs(destinations.size());
    add_outputs(scaled, outputs);
    for (size_t n = 0; n < outputs.size(); ++n) {
      const auto& [index, cost, units] = destinations[n];
      if (cost == kNoCost) continue;
      const auto column = static_cast<int>(n % shape.outputs);
      const double start =
          forecaster.corrects_forecast()
              ? Scaled(forecaster.outputs(), column, units.FromCost(given[index][cost]))
              : 0;
      predictions.costs[index * predictions.width + cost] =
          std::max(units.ToCost(CostAt(forecaster, column, start + outputs[n])), least[cost]);
    }
    scaled.inputs.clear();
    scaled.known_costs.clear();
    destinations.clear();
  }
  return predictions;
}

absl::StatusOr<RowShape> CheckRows(const v1::Forecaster& forecaster, const v1::Inputs& inputs) {
  SOLVENT_RETURN_IF_ERROR(CheckArrangement(forecaster, inputs));
  const RowShape shape = RowShapeOf(forecaster, TableShape::Of(inputs));
  SOLVENT_RETURN_IF_ERROR(Within("inputs", CheckScaling(forecaster.inputs(), shape.inputs)));
  SOLVENT_RETURN_IF_ERROR(Within("outputs", CheckScaling(forecaster.outputs(), shape.outputs)));
  const int signs =
      inputs.features_per_cost() ? forecaster.known_costs_size() + 1 : inputs.cost_names_size();
  if (!forecaster.never_negative().empty() && forecaster.never_negative_size() != signs) {
    return BadInput("never_negative has ", forecaster.never_negative_size(), " elements; expected ",
                    signs);
  }
  if (!forecaster.has_smearing()) return shape;
  for (const auto* factors : {&forecaster.smearing().rising(), &forecaster.smearing().falling()})
    SOLVENT_RETURN_IF_ERROR(CheckNumbers("smearing", View(*factors), shape.outputs, true));
  return shape;
}

}  // namespace solvent
