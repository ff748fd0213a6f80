#include "trainer/models/least_squares.h"

#include <algorithm>
#include <cmath>

#include "ATen/core/Tensor.h"
#include "ATen/ops/linalg_lstsq.h"
#include "ATen/ops/zeros.h"
#include "trainer/models/feature_scaling.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

// Far outside the training range, an exponential would overflow the solver's limit on costs.
constexpr double kLargestLogarithm = 100;

}  // namespace

LeastSquares::LeastSquares(const Dataset& data, bool logarithm, bool shared)
    : logarithm_(logarithm) {
  if (shared) {
    Fit(data, 0, data.cost_count(), 1);
  } else if (data.features_per_cost || !data.absent.empty()) {
    // Each cost has features of its own, or samples of its own.
    for (int cost = 0; cost < data.cost_count(); ++cost) Fit(data, cost, cost + 1, 1);
  } else {
    Fit(data, 0, 1, data.cost_count());
  }
}

// This runs on the CPU whatever the job's device, since it runs once and CUDA's lstsq assumes full
// rank.
void LeastSquares::Fit(const Dataset& data, int first_row, int end_row, int outputs) {
  const int features = data.feature_count();
  const FeatureScaling scaling = FitFeatureScaling(data, first_row, end_row);
  std::int64_t present = 0;
  for (const int sample : data.train) {
    for (int row = first_row; row < end_row; ++row) present += data.Has(sample, row) ? 1 : 0;
  }
  // A cost that no training sample has is fitted to one row of zeros.
  const std::int64_t rows = std::max<std::int64_t>(present, 1);
  const at::Tensor design = at::zeros({rows, features + 1}, at::kDouble);
  const at::Tensor targets = at::zeros({rows, outputs}, at::kDouble);
  auto* design_cell = design.data_ptr<double>();
  auto* target_cell = targets.data_ptr<double>();
  for (const int sample : data.train) {
    for (int row = first_row; row < end_row; ++row) {
      if (!data.Has(sample, row)) continue;
      const Doubles values = data.FeaturesOfCost(sample, row);
      for (int f = 0; f < features; ++f)
        *design_cell++ = (values[f] - scaling.means[f]) / scaling.scales[f];
      *design_cell++ = 1;
      for (const double cost : data.Costs(sample).subspan(row, outputs)) {
        *target_cell++ = logarithm_ ? std::log(cost) : cost;
      }
    }
  }

  const at::Tensor solution = std::get<0>(at::linalg_lstsq(design, targets, 1e-10, "gelsd"));
  const auto coefficients = solution.accessor<double, 2>();
  for (int k = 0; k < outputs; ++k) {
    std::vector<double>& slopes = slopes_.emplace_back(features);
    for (int f = 0; f < features; ++f) slopes[f] = coefficients[f][k] / scaling.scales[f];
    intercepts_.push_back(coefficients[features][k] - Dot(slopes, scaling.means));
  }
}

Predictions LeastSquares::Predict(const Dataset& data, std::span<const Case> cases) const {
  Predictions predictions{.width = data.cost_names.size()};
  predictions.costs.reserve(cases.size() * predictions.width);
  for (const Case& one : cases) {
    for (int k = 0; k < data.cost_count(); ++k) {
      const int head = slopes_.size() == 1 ? 0 : k;
      const double fitted =
          intercepts_[head] + Dot(slopes_[head], data.FeaturesOfCost(one.sample, k));
      predictions.costs.push_back(logarithm_ ? std::exp(std::min(fitted, kLargestLogarithm))
                                             : fitted);
    }
  }
  return predictions;
}

void LeastSquares::CopyInto(v1::StoredModel& model) const {
  std::vector<float> weights;
  std::vector<float> biases;
  for (int head = 0; head < slopes_.size(); ++head) {
    const double scale = model.output_scales(head);
    const double unit = logarithm_ ? 1 : scale;
    for (int f = 0; f < slopes_[head].size(); ++f)
      weights.push_back(static_cast<float>(slopes_[head][f] * model.feature_scales(f) / unit));
    const double at_mean = intercepts_[head] + Dot(slopes_[head], View(model.feature_means()));
    biases.push_back(static_cast<float>(logarithm_ ? at_mean - std::log(scale) : at_mean / scale));
  }
  weights.insert(weights.end(), biases.begin(), biases.end());
  SetParameters(weights, model);
}

bool AllTrainingCostsArePositive(const Dataset& data) {
  for (const int sample : data.train) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (data.Has(sample, k) && data.Costs(sample)[k] <= 0) return false;
    }
  }
  return true;
}

}  // namespace solvent
