#include "trainer/selection/distribution/error_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/parallel.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/models/distribution/like_samples.h"
#include "trainer/models/forecasters/rows/indexed_columns.h"
#include "trainer/selection/distribution/limits.h"
#include "trainer/selection/distribution/standard_errors.h"
#include "trainer/selection/distribution/thinning.h"

namespace solvent {
namespace {

constexpr std::array<double, 2> kQuantiles = {0.1, 0.9};

ForecasterSpec QuantileSpec() {
  return {.name = "quantile trees", .kind = kTreesKind, .rows = ForecasterSpec::Rows::kForEachCost};
}

// More rows than these would slow the trees, and tell them little more.
size_t MostSamplesForTrees(const Dataset& data) {
  return std::max(100, 30'000 / data.cost_count());
}

// The mean negative log-likelihood of the errors under a Laplace distribution of that shape, at its
// best common scale. It forgives a rare spike.
double LaplaceLoss(const Predictions& errors, const Shape& shape) {
  double logarithms = 0;
  double sizes = 0;
  double count = 0;
  for (size_t at = 0; at < errors.costs.size(); ++at) {
    if (std::isnan(errors.costs[at])) continue;
    logarithms += std::log(shape.stretches.costs[at]);
    sizes += std::abs(errors.costs[at] - shape.shifts.costs[at]) / shape.stretches.costs[at];
    ++count;
  }
  return logarithms / count + std::log(sizes / count);
}

Dataset AsCosts(const Dataset& data, std::span<const int> samples, Predictions errors) {
  std::ranges::replace_if(errors.costs, [](double error) { return std::isnan(error); }, 0);
  return WithOtherCosts(data, samples, std::move(errors.costs));
}

}  // namespace

ErrorModel::ErrorModel(const Dataset& data, std::span<const int> samples, size_t early,
                       Predictions forecast, FitRequest request)
    : data_(data),
      samples_(samples.begin(), samples.end()),
      early_(early),
      forecast_(std::move(forecast)),
      request_(std::move(request)),
      entries_(data.schema.uncertain_entries_size()) {}

absl::StatusOr<ErrorModel> ErrorModel::Fit(const Dataset& data, std::span<const int> samples,
                                           size_t early, Predictions forecast, SpreadEffort effort,
                                           FitRequest request) {
  ErrorModel model(data, samples, early, std::move(forecast), std::move(request));
  SOLVENT_ASSIGN_OR_RETURN(model.spreads_, FitSpread(data, samples, early, model.forecast_, effort,
                                                     model.request_, model.plain_));
  SetColumns(data, samples, model.plain_);
  SetLimits(data, model.plain_);
  model.close_orders_ = SetOrders(data, model.spreads_, model.plain_);
  return model;
}

Predictions ErrorModel::PlainErrors() const {
  return StandardErrors(data_, samples_, forecast_, spreads_);
}

v1::LikeSamples ErrorModel::LikeSamplesOf(std::span<const int> rows,
                                          const Predictions& by_column) const {
  // A model stores these errors, and each decision looks at all these samples.
  const size_t most = std::clamp<size_t>(200'000 / by_column.width, 50, 2000);
  std::vector<int> samples;
  Predictions centres{forecast_.width};
  Predictions errors{by_column.width};
  for (const int row : rows.last(std::min(most, rows.size()))) {
    samples.push_back(samples_[row]);
    std::ranges::copy(forecast_[row], std::back_inserter(centres.costs));
    std::ranges::copy(by_column[row], std::back_inserter(errors.costs));
  }
  return FitLikeSamples(data_, samples, centres, errors);
}

absl::Status ErrorModel::FitShapes() {
  constexpr size_t kFewestSamples = 60;
  if (early_ < kFewestSamples) return absl::OkStatus();
  const std::vector<CrossFitPart> parts = CrossFitParts(samples_.size(), early_);
  const Predictions errors = PlainErrors();
  const Predictions by_column = ByColumn(errors, plain_, entries_);
  const Dataset as_costs = AsCosts(data_, samples_, errors);
  Shape like = Shape::Plain(samples_.size(), errors.width);
  for (const CrossFitPart& part : parts) {
    SOLVENT_RETURN_IF_ERROR(request_.check());
    const Shape some =
        ShapeOf(LikeSamplesOf(part.fitted, by_column), plain_, as_costs, WithoutTasks(part.asked));
    SetRows(part, some.shifts, like.shifts);
    SetRows(part, some.stretches, like.stretches);
  }
  shapes_.push_back({Member::Kind::kLikeSamples, std::move(like)});

  // A tree has one output, so each cost needs a row of its own.
  if (errors.width > 1 && !data_.features_per_cost && !FindIndexedColumns(as_costs))
    return absl::OkStatus();
  std::array<Predictions, 2> quantiles;
  SOLVENT_RETURN_IF_ERROR(ForEachInParallel(quantiles.size(), AvailableCpus(), [&](size_t i) {
    FitRequest request = request_;
    request.quantile = kQuantiles[i];
    SOLVENT_ASSIGN_OR_RETURN(quantiles[i], CrossFit(QuantileSpec(), as_costs, parts, request,
                                                    tunings_[i], MostSamplesForTrees(data_)));
    return absl::OkStatus();
  }));
  shapes_.push_back(
      {Member::Kind::kQuantiles, Shape::Between(std::move(quantiles[0]), std::move(quantiles[1]))});
  return absl::OkStatus();
}

Shape ErrorModel::Mixed(Doubles weights) const {
  Shape shape = Shape::Plain(samples_.size(), forecast_.width);
  for (size_t i = 1; i < weights.size(); ++i) shape.Mix(weights[i], shapes_[i - 1].held_out);
  return shape;
}

std::vector<std::vector<double>> ErrorModel::PromisingMixtures() const {
  // In the log-likelihood of all the samples, each of which counts as one error.
  constexpr double kLeastGain = 1.5;
  constexpr int kShares = 4;
  std::vector<double> alone(1 + shapes_.size());
  alone.front() = 1;
  const Predictions errors = PlainErrors().Rows(0, early_);
  const auto loss_of = [&](Doubles weights) {
    return static_cast<double>(early_) * LaplaceLoss(errors, Mixed(weights));
  };
  const double to_beat = loss_of(alone) - kLeastGain;
  // Moves weight from the spread alone to one shape, as far as that pays.
  const auto with_shape = [&](const std::vector<double>& start, size_t shape) {
    std::vector<std::vector<double>> tried(kShares + 1, start);
    std::vector<double> losses(tried.size());
    for (int shares = 0; shares <= kShares; ++shares) {
      tried[shares][shape] = start.front() * shares / kShares;
      tried[shares].front() -= tried[shares][shape];
      losses[shares] = loss_of(tried[shares]);
    }
    return tried[std::ranges::min_element(losses) - losses.begin()];
  };
  std::vector<std::vector<double>> mixtures = {alone};
  const auto add = [&](std::vector<double> weights) {
    if (loss_of(weights) < to_beat && std::ranges::count(mixtures, weights) == 0)
      mixtures.push_back(std::move(weights));
  };
  std::vector<double> together = alone;
  for (size_t shape = 1; shape < alone.size(); ++shape) {
    add(with_shape(alone, shape));
    together = with_shape(together, shape);
  }
  add(together);
  return mixtures;
}

std::shared_ptr<const HeldOutDistribution> ErrorModel::Calibrate(Doubles weights,
                                                                 const Predictions& centres,
                                                                 size_t rows, size_t count) const {
  Spread spread = Shaped(centres, spreads_, Mixed(weights));
  const auto calibrated = std::make_shared<HeldOutDistribution>(plain_);
  calibrated->distribution.clear_spread();
  calibrated->samples = samples_;
  calibrated->samples.resize(rows);
  Predictions& errors = calibrated->errors =
      ByColumn(StandardErrors(data_, calibrated->samples, spread.locations, spread.spreads), plain_,
               entries_);
  ShrinkBiases(errors);
  PoolTails(ColumnsOfEntries(plain_, entries_), errors);
  std::vector<int> columns(errors.width);
  std::iota(columns.begin(), columns.end(), 0);
  Predictions thinned{errors.width, std::vector<double>(count * errors.width)};
  ThinErrors(errors, columns, std::vector(count, 1 / static_cast<double>(count)), thinned);
  calibrated->distribution.mutable_errors()->Assign(thinned.costs.begin(), thinned.costs.end());
  calibrated->centres = {samples_, std::move(spread.centres)};
  calibrated->locations = {samples_, std::move(spread.locations)};
  calibrated->spreads = {samples_, std::move(spread.spreads)};
  return calibrated;
}

absl::StatusOr<v1::Distribution> ErrorModel::Complete(Doubles weights,
                                                      const HeldOutDistribution& calibrated) const {
  v1::Distribution distribution = calibrated.distribution;
  *distribution.mutable_spread() = plain_.spread();
  for (size_t i = 1; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    if (shapes_[i - 1].kind == Member::Kind::kLikeSamples) {
      std::vector<int> rows(samples_.size());
      std::iota(rows.begin(), rows.end(), 0);
      v1::LikeSamples like = LikeSamplesOf(rows, ByColumn(PlainErrors(), plain_, entries_));
      like.set_weight(weights[i]);
      if (!like.features().empty()) *distribution.mutable_like_samples() = std::move(like);
      continue;
    }
    const Dataset as_costs = AsCosts(data_, samples_, PlainErrors());
    const auto fit = [&](size_t side) {
      FitRequest request = request_;
      request.quantile = kQuantiles[side];
      return FitToAll(QuantileSpec(), as_costs, request, tunings_[side],
                      MostSamplesForTrees(data_));
    };
    v1::ErrorQuantiles& quantiles = *distribution.mutable_quantiles();
    quantiles.set_weight(weights[i]);
    SOLVENT_ASSIGN_OR_RETURN(*quantiles.mutable_low(), fit(0));
    SOLVENT_ASSIGN_OR_RETURN(*quantiles.mutable_high(), fit(1));
  }
  return distribution;
}

}  // namespace solvent
