#include "trainer/models/forecasters/fit.h"

#include <algorithm>
#include <numeric>

#include "common/status_macros.h"
#include "trainer/models/forecasters/design.h"

namespace solvent {
namespace {

// Bounds the memory and the time of a fit. Of a longer history, the latest samples are taken.
constexpr double kMostDesignValues = 3e7;

std::span<const int> LatestThatFit(const Dataset& data, std::span<const int> samples) {
  double values = 0;
  size_t count = 0;
  for (; count < samples.size() && values < kMostDesignValues; ++count) {
    const int sample = samples[samples.size() - 1 - count];
    double costs = 0;
    for (int k = 0; k < data.cost_count(); ++k) costs += data.Has(sample, k) ? 1 : 0;
    values += costs + data.feature_count() * (data.features_per_cost ? costs : 1);
  }
  return samples.last(count);
}

// Takes out of each sample's targets the mean error that a linear model makes on them.
void RemoveSharedErrors(const v1::Layer& linear, Design& design) {
  const int inputs = design.shape.inputs;
  std::int64_t first = 0;
  for (const std::int64_t end : design.sample_ends) {
    double sum = 0;
    for (std::int64_t row = first; row < end; ++row) {
      sum +=
          design.targets[row] - std::inner_product(linear.weights().begin(), linear.weights().end(),
                                                   &design.inputs[row * inputs], linear.biases(0));
    }
    // With few costs, less of their mean error is shared.
    const auto shared = static_cast<float>(sum / static_cast<double>(end - first + 1));
    for (; first < end; ++first) design.targets[first] -= shared;
  }
}

v1::Perceptron Zeros(RowShape shape) {
  v1::Perceptron model;
  model.mutable_linear()->mutable_weights()->Resize(shape.inputs * shape.outputs, 0);
  model.mutable_linear()->mutable_biases()->Resize(shape.outputs, 0);
  return model;
}

// Each cost's mean is a ridge regression with no slopes.
absl::StatusOr<v1::Perceptron> FitMeans(const v1::Forecaster& forecaster, const Dataset& data,
                                        std::span<const int> samples, const StopCheck& check) {
  SOLVENT_ASSIGN_OR_RETURN(const Design design,
                           MakeDesign(forecaster, data, samples, {.has_inputs = false}, check));
  const RowShape shape = InputRows(forecaster, data).shape();
  if (design.rows() == 0) return Zeros(shape);
  Tuning no_slopes{.penalty = kInfinity};
  SOLVENT_ASSIGN_OR_RETURN(
      v1::Perceptron model,
      FitRidge(design, {design.shape}, forecaster.known_costs_size(), check, no_slopes));
  const auto widen = [&](v1::Layer& layer) {
    layer.mutable_weights()->Resize(shape.inputs * layer.biases_size(), 0);
  };
  widen(*model.mutable_linear());
  if (model.has_by_cost()) widen(*model.mutable_by_cost());
  return model;
}

// Gives the forecaster its kind, for a spec that is not constant.
absl::Status FitToInputs(const ForecasterSpec& spec, const Dataset& data, const FitRequest& request,
                         Tuning& tuning, v1::Forecaster& forecaster) {
  using Kind = ForecasterSpec::Kind;
  const StopCheck& check = request.check;
  SOLVENT_ASSIGN_OR_RETURN(Design design,
                           MakeDesign(forecaster, data, request.samples,
                                      {.favours_recent = spec.favours_recent}, check));
  if (design.rows() == 0) {
    *forecaster.mutable_perceptron() = Zeros(design.shape);
    return absl::OkStatus();
  }
  SOLVENT_ASSIGN_OR_RETURN(Design held_out,
                           MakeDesign(forecaster, data, request.held_out, {}, check));
  if (spec.fits_contrasts) {
    Tuning mild{.penalty = 0.03 * static_cast<double>(design.rows())};
    SOLVENT_ASSIGN_OR_RETURN(const v1::Perceptron ridge,
                             FitRidge(design, {design.shape}, /*known_costs=*/0, check, mild));
    for (Design* some : {&design, &held_out}) RemoveSharedErrors(ridge.linear(), *some);
  }
  if (spec.has_trees()) {
    SOLVENT_ASSIGN_OR_RETURN(
        *forecaster.mutable_trees(),
        FitTrees(design, held_out, spec.kind == Kind::kExtraTrees, request, tuning));
  } else {
    SOLVENT_ASSIGN_OR_RETURN(
        *forecaster.mutable_perceptron(),
        spec.kind == Kind::kMlp
            ? FitMlp(design, held_out, request, tuning)
            : FitRidge(design, held_out, forecaster.known_costs_size(), check, tuning));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Forecaster> FitForecaster(const ForecasterSpec& spec, const Dataset& data,
                                             const FitRequest& request, Tuning& tuning) {
  SOLVENT_RETURN_IF_ERROR(request.check());
  FitRequest bounded = request;
  bounded.samples = LatestThatFit(data, request.samples);
  bounded.held_out = LatestThatFit(data, request.held_out);
  SOLVENT_ASSIGN_OR_RETURN(v1::Forecaster forecaster,
                           FitInputs(spec, data, bounded.samples, request.check));
  if (spec.kind != ForecasterSpec::Kind::kConstant) {
    SOLVENT_RETURN_IF_ERROR(FitToInputs(spec, data, bounded, tuning, forecaster));
  } else if (spec.corrects_forecast) {
    *forecaster.mutable_perceptron() = Zeros(InputRows(forecaster, data).shape());
  } else {
    SOLVENT_ASSIGN_OR_RETURN(*forecaster.mutable_perceptron(),
                             FitMeans(forecaster, data, bounded.samples, request.check));
  }
  return forecaster;
}

}  // namespace solvent
