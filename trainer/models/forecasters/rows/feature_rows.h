// The rows of features that a forecaster takes from a sample. They are the table's own, unless the
// forecaster has a layout.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_FEATURE_ROWS_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_FEATURE_ROWS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Stands for an output whose cost the data set does not have.
inline constexpr int kNoCost = -1;

using CostNames = google::protobuf::RepeatedPtrField<std::string>;

// Returns the place of each of `names` among the costs that a model knows, if it is there.
std::vector<std::optional<int>> FindCosts(const CostNames& known,
                                          std::span<const std::string> names);

// Returns one cost's part of numbers that go cost by cost.
std::span<const int> PartOfCost(std::span<const int> all, int cost, int costs);

struct TableShape {
  static TableShape Of(const Dataset& data) {
    return {data.feature_count(), data.cost_count(), data.features_per_cost};
  }
  static TableShape Of(const v1::Inputs& inputs) {
    return {inputs.feature_names_size(), inputs.cost_names_size(), inputs.features_per_cost()};
  }

  int features = 0;
  int costs = 0;
  bool is_long = false;
};

bool HasRowForEachCost(const v1::Forecaster& forecaster, TableShape table);
int FeaturesInRow(const v1::Forecaster& forecaster, TableShape table);
// The two functions above need a forecaster that passes this.
absl::Status CheckLayout(const v1::Forecaster& forecaster, TableShape table);

class FeatureRows {
 public:
  // It reads the forecaster's layout and known costs. Both arguments must outlive this.
  FeatureRows(const v1::Forecaster& forecaster, const Dataset& data);

  bool is_per_cost() const { return is_per_cost_; }
  int width() const { return width_; }
  // The place of one of the data's costs in the forecaster's `known_costs`.
  std::optional<int> KnownCost(int cost) const { return known_costs_[cost]; }
  // The data's cost for each output of a sample's one row, or kNoCost. Where each cost has a row,
  // these are all the costs in order.
  std::span<const int> outputs() const { return outputs_; }

  // These append `width` of `all` a sample's features to `row`. The first is for a cost that the
  // sample has.
  void AppendCost(Doubles all, int cost, std::vector<double>& row) const;
  void AppendSample(int sample, Doubles all, std::vector<double>& row) const;

 private:
  Doubles RowOf(Doubles all, size_t cost) const;

  const v1::Forecaster& forecaster_;
  const Dataset& data_;
  const bool is_per_cost_;
  const int width_;
  std::vector<std::optional<int>> known_costs_;
  std::vector<int> outputs_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_FEATURE_ROWS_H_
