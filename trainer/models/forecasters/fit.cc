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

}  // namespace

absl::StatusOr<v1::Forecaster> FitForecaster(const ForecasterSpec& spec, const Dataset& data,
                                             const FitRequest& request, Tuning& tuning) {
  using Kind = ForecasterSpec::Kind;
  const std::span<const int> samples = LatestThatFit(data, request.samples);
  v1::Forecaster forecaster = FitInputs(spec, data, samples);
  Design design = MakeDesign(forecaster, data, samples, spec.favours_recent);
  if (design.rows() == 0 || (spec.kind == Kind::kConstant && spec.corrects_forecast)) {
    *forecaster.mutable_perceptron() = Zeros(design.shape);
    return forecaster;
  }
  if (spec.kind == Kind::kConstant) {
    Tuning no_slopes{.penalty = kInfinity};
    *forecaster.mutable_perceptron() =
        FitRidge(design, {design.shape}, forecaster.known_costs_size(), no_slopes);
    return forecaster;
  }
  Design held_out =
      MakeDesign(forecaster, data, LatestThatFit(data, request.held_out), /*favours_recent=*/false);
  if (spec.fits_contrasts) {
    Tuning mild{.penalty = 0.03 * static_cast<double>(design.rows())};
    const v1::Layer linear = FitRidge(design, {design.shape}, /*known_costs=*/0, mild).linear();
    for (Design* some : {&design, &held_out}) RemoveSharedErrors(linear, *some);
  }
  if (spec.has_trees()) {
    SOLVENT_ASSIGN_OR_RETURN(
        *forecaster.mutable_trees(),
        FitTrees(design, held_out, spec.kind == Kind::kExtraTrees, request, tuning));
  } else {
    *forecaster.mutable_perceptron() =
        spec.kind == Kind::kMlp ? FitMlp(design, held_out, request, tuning)
                                : FitRidge(design, held_out, forecaster.known_costs_size(), tuning);
  }
  return forecaster;
}

}  // namespace solvent
