#ifndef SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
#define SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_

#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/data/dataset.h"

namespace solvent {

// A solver-free baseline: for each cost, a linear model with an intercept, fitted to the training
// samples. Where features are collinear, it is the fit of least norm.
class LeastSquares {
 public:
  // With `logarithm`, it fits the costs' logarithms, which AllTrainingCostsArePositive must allow.
  // With `shared`, one model serves all costs.
  LeastSquares(const Dataset& data, bool logarithm, bool shared = false);

  std::vector<double> Predict(int sample) const;

  // Makes a network predict the same. It has linear heads, no GNN, and the link and sharing above.
  void CopyInto(v1::StoredModel& model) const;

 private:
  // Fits `outputs` models on the feature rows in [first_row, end_row): several for the costs that
  // share one row of features, or else one.
  void Fit(int first_row, int end_row, int outputs);

  const Dataset& data_;
  const bool logarithm_;
  // [head][feature].
  std::vector<std::vector<double>> slopes_;
  std::vector<double> intercepts_;
};

bool AllTrainingCostsArePositive(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
