#include "trainer/models/least_squares.h"

#include <algorithm>
#include <cmath>

#include "ATen/core/Tensor.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/linalg_lstsq.h"
#include "trainer/models/feature_scaling.h"

namespace solvent {
namespace {

// Far outside the training range, an exponential would overflow the solver's limit on costs.
constexpr double kLargestLogarithm = 100;

}  // namespace

LeastSquares::LeastSquares(const Dataset& data, bool logarithm)
    : data_(data), logarithm_(logarithm) {
  const int step = data.features_per_cost ? 1 : data.cost_count();
  for (int cost = 0; cost < data.cost_count(); cost += step) Fit(cost, cost + step);
}

// On the CPU whatever the job's device: it runs once, and CUDA's lstsq assumes full rank.
void LeastSquares::Fit(int first_cost, int end_cost) {
  const int features = data_.feature_count();
  const FeatureScaling scaling = FitFeatureScaling(data_, first_cost, first_cost + 1);
  const at::Tensor design = at::empty({std::ssize(data_.train), features + 1}, at::kDouble);
  const at::Tensor targets =
      at::empty({std::ssize(data_.train), end_cost - first_cost}, at::kDouble);
  auto* design_cell = design.data_ptr<double>();
  auto* target_cell = targets.data_ptr<double>();
  for (const int sample : data_.train) {
    const Doubles values = data_.FeaturesOfCost(sample, first_cost);
    for (int f = 0; f < features; ++f)
      *design_cell++ = (values[f] - scaling.means[f]) / scaling.scales[f];
    *design_cell++ = 1;
    for (const double cost : data_.Costs(sample).subspan(first_cost, end_cost - first_cost)) {
      *target_cell++ = logarithm_ ? std::log(cost) : cost;
    }
  }

  const at::Tensor solution = std::get<0>(at::linalg_lstsq(design, targets, 1e-10, "gelsd"));
  const auto coefficients = solution.accessor<double, 2>();
  for (int k = 0; k < end_cost - first_cost; ++k) {
    std::vector<double>& slopes = slopes_.emplace_back(features);
    for (int f = 0; f < features; ++f) slopes[f] = coefficients[f][k] / scaling.scales[f];
    intercepts_.push_back(coefficients[features][k] - Dot(slopes, scaling.means));
  }
}

std::vector<double> LeastSquares::Predict(int sample) const {
  std::vector<double> costs(data_.cost_count());
  for (int k = 0; k < costs.size(); ++k) {
    const double fitted = intercepts_[k] + Dot(slopes_[k], data_.FeaturesOfCost(sample, k));
    costs[k] = logarithm_ ? std::exp(std::min(fitted, kLargestLogarithm)) : fitted;
  }
  return costs;
}

bool AllTrainingCostsArePositive(const Dataset& data) {
  return std::ranges::all_of(data.train,
                             [&](int sample) { return std::ranges::min(data.Costs(sample)) > 0; });
}

}  // namespace solvent
