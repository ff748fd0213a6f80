#ifndef SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
#define SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/stop_check.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// A solver-free baseline: for each cost, a linear model with an intercept, fitted to the training
// samples. Where features are collinear, it is the fit of least norm.
class LeastSquares : public CostModel {
 public:
  struct Options {
    // Whether it fits the costs' logarithms, which AllTrainingCostsArePositive must allow.
    bool logarithm = false;
    // Whether one model serves all costs.
    bool shared = false;
  };

  static absl::StatusOr<LeastSquares> Fit(const Dataset& data, Options options,
                                          const StopCheck& check = NeverStop);
  // Returns the fit with no slopes, which takes one pass over the costs.
  static LeastSquares Means(const Dataset& data, Options options);

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override;

  // Makes a network predict the same. It must have linear heads, no GNN, and this link and sharing.
  void CopyInto(v1::Network& model) const;

 private:
  explicit LeastSquares(bool logarithm) : logarithm_(logarithm) {}

  // Fits `outputs` models on the feature rows in [first_row, end_row): several for the costs that
  // share one row of features, or else one.
  absl::Status AddHeads(const Dataset& data, int first_row, int end_row, int outputs,
                        const StopCheck& check);

  bool logarithm_;
  // For each head, the slope of each feature.
  std::vector<std::vector<double>> slopes_;
  std::vector<double> intercepts_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
