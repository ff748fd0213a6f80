// What a forecaster sees of a sample, and how its outputs become costs.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_INPUTS_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_INPUTS_H_

#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/tasks/names.h"

namespace solvent {

double Scaled(const v1::ColumnScaling& scaling, int column, double value);

// How many inputs and outputs a forecaster has, on data of this shape.
struct RowShape {
  int inputs = 0;
  int outputs = 0;
};
RowShape RowShapeOf(const v1::Forecaster& forecaster, int features, int costs, bool is_long);

// One row of a sample, before any scaling.
struct InputRow {
  // The row's outputs are the sample's costs from this one on.
  int first_cost = 0;
  // The place of a long table's cost in the forecaster's `known_costs`, if it is one of them.
  std::optional<int> known_cost;
  Doubles inputs;
};

// Lays out samples as the rows that a forecaster takes; forecaster.proto describes them.
class InputRows {
 public:
  // It reads only the fields of the forecaster that say what its inputs are. Both arguments must
  // outlive this.
  InputRows(const v1::Forecaster& forecaster, const Dataset& data);

  const RowShape& shape() const { return shape_; }
  // Visits the sample's one row, or a row for each cost that it has in a long table. `forecast` is
  // the user's, and may be empty if the forecaster does not correct it.
  void ForEach(int sample, Doubles forecast, absl::FunctionRef<void(const InputRow&)> visit);

 private:
  std::vector<double> ContextMeans(int sample) const;

  const v1::Forecaster& forecaster_;
  const Dataset& data_;
  const RowShape shape_;
  // For each of the data's costs.
  std::vector<std::optional<int>> known_costs_;
  double mean_level_ = 0;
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

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_INPUTS_H_
