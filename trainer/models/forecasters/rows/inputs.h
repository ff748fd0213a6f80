// What a forecaster sees of a sample, and how its outputs become costs.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_INPUTS_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_INPUTS_H_

#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/rows/feature_rows.h"
#include "trainer/models/forecasters/rows/recent_level.h"

namespace solvent {

double Scaled(const v1::ColumnScaling& scaling, int column, double value);

// How many inputs and outputs a forecaster has.
struct RowShape {
  int inputs = 0;
  int outputs = 0;
};

// Returns the inputs that hold `cost_labels`.
std::vector<int> LabelInputs(const v1::Forecaster& forecaster, const Dataset& data);

// One row of a sample, before any scaling.
struct InputRow {
  // The data's cost for each output. It is kNoCost where the sample lacks that cost.
  std::span<const int> costs;
  // For a row of one cost, its place in the forecaster's `known_costs`, if it is one of them.
  std::optional<int> known_cost;
  RowUnits units;
  Doubles inputs;
};

// Lays out samples as the rows that a forecaster takes; forecaster.proto describes them.
class InputRows {
 public:
  // It reads only the fields of the forecaster that say what its inputs are. Both arguments must
  // outlive this.
  InputRows(const v1::Forecaster& forecaster, const Dataset& data);

  const RowShape& shape() const { return shape_; }
  const FeatureRows& features() const { return features_; }
  // Visits the sample's one row, or a row for each cost that it has. `forecast` is the user's, and
  // may be empty if the forecaster does not correct it.
  void ForEach(int sample, Doubles forecast, absl::FunctionRef<void(const InputRow&)> visit);

 private:
  double MeanOf(std::optional<int> known_cost) const;
  // Returns the mean of each context feature over the costs of the sample at hand.
  std::vector<double> ContextMeans() const;
  // Adds what the forecaster knows of a cost to `row_`.
  void AddKnownCost(std::optional<int> known_cost);
  // Puts the features of a cost's row into its units, and returns those.
  RowUnits ToLevelUnits(std::optional<int> known_cost, std::span<double> features) const;
  // The features of the sample at hand, at the level at which the forecaster takes them.
  Doubles FeaturesOf(int sample) const;
  void VisitCosts(int sample, Doubles forecast, absl::FunctionRef<void(const InputRow&)> visit);
  // Ends `row_` with the trend and the forecasts of `row.costs`, and gives it to `row`.
  const InputRow& Finish(int sample, Doubles forecast, InputRow& row);

  const v1::Forecaster& forecaster_;
  const Dataset& data_;
  const FeatureRows features_;
  const RowShape shape_;
  const LevelMeter levels_;
  double mean_level_ = 0;
  double usual_log_size_ = 0;
  // The rest is kept only so that it need not be allocated for each sample.
  Recentred recentred_;
  std::vector<int> costs_;
  std::vector<RowUnits> units_;
  std::vector<double> all_features_;
  std::vector<double> row_;
};

// Some rows as a forecaster's kind takes them.
struct ScaledRows {
  RowShape shape;
  // Row by row.
  std::vector<float> inputs;
  // One for each row, as in InputRow.
  std::vector<std::optional<int>> known_costs;
};

// Predicts as PredictGiven does. `add_outputs` adds each row's scaled outputs to zeros.
Predictions PredictRows(const v1::Forecaster& forecaster, const Dataset& data,
                        std::span<const Case> cases, const Predictions& given,
                        absl::FunctionRef<void(const ScaledRows&, std::span<float>)> add_outputs);

// Checks the fields that lay out and scale a forecaster's rows, and returns the rows' shape.
absl::StatusOr<RowShape> CheckRows(const v1::Forecaster& forecaster, const v1::Inputs& inputs);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_INPUTS_H_
