#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_DESIGN_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_DESIGN_H_

#include <cstdint>
#include <span>
#include <vector>

#include "trainer/models/forecasters/fit.h"
#include "trainer/models/forecasters/rows/inputs.h"

namespace solvent {

// Some samples as the scaled rows of a regression. All arrays go row by row.
struct Design {
  std::int64_t rows() const { return std::ssize(weights); }

  RowShape shape;
  std::vector<float> inputs;
  // What is left to fit: the scaled costs, less the user's scaled forecast if that is corrected.
  std::vector<float> targets;
  // 1 for each target that the sample has, and 0 for the others, which are zero.
  std::vector<float> mask;
  // Their mean is 1.
  std::vector<float> weights;
  // For a row of one cost, its place in the forecaster's `known_costs`, or -1.
  std::vector<int> known_costs;
  // How many such places there are. It is 0 for rows of whole samples.
  int known_cost_count = 0;
  // The inputs that are labels, whose numbers have no order.
  std::vector<int> label_inputs;
  // For each sample, the row after its last.
  std::vector<std::int64_t> sample_ends;
};

// Adds the scaling of its inputs and outputs to a forecaster whose rows have been arranged.
absl::Status FitScaling(const ForecasterSpec& spec, const Dataset& data,
                        std::span<const int> samples, const StopCheck& check,
                        v1::Forecaster& forecaster);

// Returns the weight of one of `count` samples, oldest first, where recent ones are favoured.
double RecencyWeight(size_t index, size_t count);

struct DesignOptions {
  // As in ForecasterSpec.
  bool favours_recent = false;
  // If not, each row has one input, which is zero.
  bool has_inputs = true;
};

absl::StatusOr<Design> MakeDesign(const v1::Forecaster& forecaster, const Dataset& data,
                                  std::span<const int> samples, DesignOptions options,
                                  const StopCheck& check);

// Other kinds build on ridge. `held_out` has no rows if the tuning is to be followed.
absl::StatusOr<v1::Perceptron> FitRidge(const Design& design, const Design& held_out,
                                        int known_costs, const StopCheck& check, Tuning& tuning);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_DESIGN_H_
