#ifndef SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
#define SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_

#include <span>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// A solver-free baseline: for each cost, a linear model with an intercept, fitted to the training
// samples. Where features are collinear, it is the fit of least norm.
class LeastSquares : public CostModel {
 public:
  // With `logarithm`, it fits the costs' logarithms, which AllTrainingCostsArePositive must allow.
  // With `shared`, one model serves all costs.
  LeastSquares(const Dataset& data, bool logarithm, bool shared = false);

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override;

  // Makes a network predict the same. It must have linear heads, no GNN, and this link and sharing.
  void CopyInto(v1::StoredModel& model) const;

 private:
  // Fits `outputs` models on the feature rows in [first_row, end_row): several for the costs that
  // share one row of features, or else one.
  void Fit(const Dataset& data, int first_row, int end_row, int outputs);

  const bool logarithm_;
  // For each head, the slope of each feature.
  std::vector<std::vector<double>> slopes_;
  std::vector<double> intercepts_;
};

bool AllTrainingCostsArePositive(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
