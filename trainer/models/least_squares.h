#ifndef SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
#define SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_

#include <vector>

#include "trainer/data/dataset.h"

namespace solvent {

// A solver-free baseline: for each cost, a linear model with an intercept, fitted to the training
// samples. Where features are collinear, it is the fit of least norm.
class LeastSquares {
 public:
  // With `logarithm`, it fits the costs' logarithms, which AllTrainingCostsArePositive must allow.
  LeastSquares(const Dataset& data, bool logarithm);

  std::vector<double> Predict(int sample) const;

 private:
  // Fits the costs in [first_cost, end_cost), which share one row of features.
  void Fit(int first_cost, int end_cost);

  const Dataset& data_;
  const bool logarithm_;
  // [cost][feature].
  std::vector<std::vector<double>> slopes_;
  std::vector<double> intercepts_;
};

bool AllTrainingCostsArePositive(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_LEAST_SQUARES_H_
