#include "trainer/models/forecasters/fit.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/models/forecasters/perceptron.h"
#include "trainer/models/forecasters/rows/arrangement.h"
#include "trainer/models/forecasters/rows/indexed_columns.h"
#include "trainer/models/forecasters/smearing.h"

namespace solvent {
namespace {

// Bounds the memory and the time of a fit. Of a longer history, the latest samples are taken.
constexpr double kMostDesignValues = 3e7;

// How many numbers a design takes for each sample, and for each cost that the sample has.
struct DesignSize {
  double for_sample = 0;
  double for_cost = 1;
};

DesignSize DesignSizeOf(const ForecasterSpec& spec, const Dataset& data) {
  if (data.features_per_cost) return {.for_cost = 1.0 + data.feature_count()};
  const std::optional<v1::RowForEachCost> layout =
      spec.rows == ForecasterSpec::Rows::kForEachCost ? FindIndexedColumns(data) : std::nullopt;
  if (!layout) return {.for_sample = static_cast<double>(data.feature_count())};
  v1::Forecaster forecaster;
  *forecaster.mutable_row_for_each_cost() = *layout;
  return {.for_cost = 1.0 + FeaturesInRow(forecaster, TableShape::Of(data))};
}

std::span<const int> LatestThatFit(const Dataset& data, std::span<const int> samples,
                                   DesignSize size, double most_values = kMostDesignValues) {
  double values = 0;
  size_t count = 0;
  for (; count < samples.size() && values < most_values; ++count) {
    const int sample = samples[samples.size() - 1 - count];
    values += size.for_sample;
    for (int k = 0; k < data.cost_count(); ++k) values += data.Has(sample, k) ? size.for_cost : 0;
  }
  return samples.last(count);
}

// Few new series are ever asked of a forecaster that has an output for each known one, so a small
// regression on the latest rows serves them.
absl::StatusOr<v1::Forecaster> FitForOtherCosts(const Dataset& data, FitRequest request) {
  constexpr double kRows = 4000;
  request.samples = LatestThatFit(data, request.samples, {}, kRows);
  request.held_out = {};
  Tuning mild{.penalty = 0.01 * kRows};
  return FitForecaster({.name = "ridge across series", .in_level_units = true}, data, request,
                       mild);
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

absl::Status FitKind(const ForecasterSpec& spec, const Dataset& data, const FitRequest& request,
                     Tuning& tuning, v1::Forecaster& forecaster) {
  const ForecasterKind& kind = ForecasterKindNamed(spec.kind);
  const StopCheck& check = request.check;
  const bool has_inputs = kind.response != ForecasterKind::Response::kNone;
  SOLVENT_ASSIGN_OR_RETURN(Design design, MakeDesign(forecaster, data, request.samples,
                                                     {spec.favours_recent, has_inputs}, check));
  if (design.rows() == 0) {
    *forecaster.mutable_perceptron() = ZeroPerceptron(InputRows(forecaster, data).shape());
    return absl::OkStatus();
  }
  SOLVENT_ASSIGN_OR_RETURN(Design held_out, MakeDesign(forecaster, data, request.held_out,
                                                       {.has_inputs = has_inputs}, check));
  if (spec.fits_contrasts) {
    Tuning mild{.penalty = 0.03 * static_cast<double>(design.rows())};
    SOLVENT_ASSIGN_OR_RETURN(const v1::Perceptron ridge,
                             FitRidge(design, {design.shape}, /*known_costs=*/0, check, mild));
    for (Design* some : {&design, &held_out}) RemoveSharedErrors(ridge.linear(), *some);
  }
  return kind.fit({design, held_out, request}, tuning, forecaster);
}

}  // namespace

absl::StatusOr<v1::Forecaster> FitForecaster(const ForecasterSpec& spec, const Dataset& data,
                                             const FitRequest& request, Tuning& tuning) {
  SOLVENT_RETURN_IF_ERROR(request.check());
  FitRequest bounded = request;
  const DesignSize size = DesignSizeOf(spec, data);
  bounded.samples = LatestThatFit(data, request.samples, size);
  bounded.held_out = LatestThatFit(data, request.held_out, size);
  v1::Forecaster forecaster = ArrangeRows(spec, data, bounded.samples);
  if (forecaster.has_row_for_each_sample()) {
    SOLVENT_ASSIGN_OR_RETURN(*forecaster.mutable_row_for_each_sample()->mutable_for_other_costs(),
                             FitForOtherCosts(data, request));
  }
  if (spec.recent_level && spec.is_relative)
    FitRecentLevel(*spec.recent_level, data, bounded.samples, /*always=*/true, forecaster);
  SOLVENT_RETURN_IF_ERROR(FitScaling(spec, data, bounded.samples, request.check, forecaster));
  SOLVENT_RETURN_IF_ERROR(FitKind(spec, data, bounded, tuning, forecaster));
  if (spec.transform != v1::TRANSFORM_UNSPECIFIED && !spec.is_plain) {
    SOLVENT_ASSIGN_OR_RETURN(
        v1::Smearing smearing,
        FitSmearing(forecaster, data, bounded.samples, spec.favours_recent, request.check));
    *forecaster.mutable_smearing() = std::move(smearing);
  }
  // The fit has had every sample as it is.
  if (spec.recent_level && !spec.is_relative)
    FitRecentLevel(*spec.recent_level, data, bounded.samples, /*always=*/false, forecaster);
  return forecaster;
}

v1::ForecasterTuning StoredTuning(const Tuning& tuning) {
  v1::ForecasterTuning stored;
  stored.set_penalty(tuning.penalty);
  stored.set_cost_penalty(tuning.cost_penalty);
  stored.set_steps(tuning.steps);
  stored.mutable_rounds()->Assign(tuning.rounds.begin(), tuning.rounds.end());
  return stored;
}

std::optional<Tuning> RecordedTuning(const v1::Forecaster& forecaster) {
  const v1::ForecasterTuning& stored = forecaster.tuning();
  const auto is_count = [](int count) { return count >= 0 && count <= 100'000; };
  if (!forecaster.has_tuning() || !(stored.penalty() >= 0 && stored.cost_penalty() >= 0) ||
      !is_count(stored.steps()) || !std::ranges::all_of(stored.rounds(), is_count))
    return std::nullopt;
  return Tuning{stored.penalty(),
                stored.cost_penalty(),
                stored.steps(),
                {stored.rounds().begin(), stored.rounds().end()}};
}

absl::StatusOr<v1::Forecaster> FitLeastSquares(const Dataset& data, bool logarithm,
                                               const StopCheck& check) {
  Tuning no_penalty{.penalty = 0, .cost_penalty = 0};
  return FitForecaster({.name = logarithm ? "log least squares" : "least squares",
                        .transform = logarithm ? v1::TRANSFORM_LOG : v1::TRANSFORM_UNSPECIFIED,
                        .is_plain = true},
                       data, {.samples = data.train, .check = check}, no_penalty);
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
