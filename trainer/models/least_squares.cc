#include "trainer/models/least_squares.h"

#include <algorithm>
#include <cmath>

#include "ATen/core/Tensor.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/linalg_lstsq.h"
#include "ATen/ops/zeros.h"
#include "common/status_macros.h"
#include "trainer/models/feature_scaling.h"
#include "trainer/models/forecasters/matrices.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

// Far outside the training range, an exponential would overflow the solver's limit on costs.
constexpr double kLargestLogarithm = 100;

// This runs on the CPU whatever the job's device, since it runs once and CUDA's lstsq assumes full
// rank.
absl::StatusOr<at::Tensor> SolveLeastSquares(const at::Tensor& design, const at::Tensor& targets,
                                             const StopCheck& check) {
  // LAPACK's driver is the more exact, but is one step, and several times slower than a product.
  const std::int64_t products = design.numel() * (design.size(1) + targets.size(1));
  if (products <= kProductsInAStep / 8)
    return std::get<0>(at::linalg_lstsq(design, targets, 1e-10, "gelsd"));
  SOLVENT_ASSIGN_OR_RETURN(const NormalEquations equations,
                           NormalEquations::Create(design, targets, check));
  return equations.Slopes(/*penalty=*/0, check);
}

}  // namespace

absl::StatusOr<LeastSquares> LeastSquares::Fit(const Dataset& data, Options options,
                                               const StopCheck& check) {
  LeastSquares fit(options.logarithm);
  if (options.shared) {
    SOLVENT_RETURN_IF_ERROR(fit.AddHeads(data, 0, data.cost_count(), 1, check));
  } else if (data.features_per_cost || !data.absent.empty()) {
    // Each cost has features of its own, or samples of its own.
    for (int cost = 0; cost < data.cost_count(); ++cost)
      SOLVENT_RETURN_IF_ERROR(fit.AddHeads(data, cost, cost + 1, 1, check));
  } else {
    SOLVENT_RETURN_IF_ERROR(fit.AddHeads(data, 0, 1, data.cost_count(), check));
  }
  return fit;
}

LeastSquares LeastSquares::Means(const Dataset& data, Options options) {
  LeastSquares fit(options.logarithm);
  const int heads = options.shared ? 1 : data.cost_count();
  fit.slopes_.assign(heads, std::vector<double>(data.feature_count()));
  fit.intercepts_.resize(heads);
  std::vector<double> counts(heads);
  for (const int sample : data.train) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(sample, k)) continue;
      const double cost = data.Costs(sample)[k];
      double& mean = fit.intercepts_[k % heads];
      mean += ((options.logarithm ? std::log(cost) : cost) - mean) / ++counts[k % heads];
    }
  }
  return fit;
}

absl::Status LeastSquares::AddHeads(const Dataset& data, int first_row, int end_row, int outputs,
                                    const StopCheck& check) {
  SOLVENT_RETURN_IF_ERROR(check());
  const int features = data.feature_count();
  const FeatureScaling scaling = FitFeatureScaling(data, first_row, end_row);
  std::int64_t present = 0;
  for (const int sample : data.train) {
    for (int row = first_row; row < end_row; ++row) present += data.Has(sample, row) ? 1 : 0;
  }
  // A cost that no training sample has is fitted to one row of zeros.
  const std::int64_t rows = std::max<std::int64_t>(present, 1);
  const at::Tensor design = present > 0 ? at::empty({rows, features + 1}, at::kDouble)
                                        : at::zeros({rows, features + 1}, at::kDouble);
  const at::Tensor targets = at::zeros({rows, outputs}, at::kDouble);
  auto* design_cell = design.data_ptr<double>();
  auto* target_cell = targets.data_ptr<double>();
  for (const int sample : data.train) {
    SOLVENT_RETURN_IF_ERROR(check());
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

  SOLVENT_ASSIGN_OR_RETURN(const at::Tensor solution, SolveLeastSquares(design, targets, check));
  const auto coefficients = solution.accessor<double, 2>();
  for (int k = 0; k < outputs; ++k) {
    std::vector<double>& slopes = slopes_.emplace_back(features);
    for (int f = 0; f < features; ++f) slopes[f] = coefficients[f][k] / scaling.scales[f];
    intercepts_.push_back(coefficients[features][k] - Dot(slopes, scaling.means));
  }
  return absl::OkStatus();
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

void LeastSquares::CopyInto(v1::Network& model) const {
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
  SetParameters(weights, *model.mutable_parameters());
}

}  // namespace solvent
