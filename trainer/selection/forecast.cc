#include "trainer/selection/forecast.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/scoring.h"
#include "trainer/models/feature_scaling.h"
#include "trainer/models/least_squares.h"

namespace solvent {
namespace {

bool PricesNewVariables(const v1::StoredModel& model) {
  return model.shared_head() && model.features_per_cost();
}

v1::StoredModel NetworkAlone(v1::StoredModel model) {
  model.clear_base_task();
  model.clear_spec();
  model.clear_schema();
  model.clear_training_tasks();
  model.clear_regression();
  model.clear_baselines();
  model.clear_feature_ranges();
  model.clear_sample_fingerprints();
  return model;
}

absl::StatusOr<v1::StoredModel> LeastSquaresLike(const v1::StoredModel& model, const Dataset& data,
                                                 const JobContext& context) {
  v1::StoredModel linear = NetworkAlone(model);
  linear.clear_gnn();
  linear.clear_hidden_units();
  linear.clear_log_link();
  linear.set_shared_head(PricesNewVariables(model));
  // On raw features, weights in single precision could lose a small spread about a large mean.
  const FeatureScaling scaling = FitFeatureScaling(data, 0, data.feature_rows());
  linear.mutable_feature_means()->Assign(scaling.means.begin(), scaling.means.end());
  linear.mutable_feature_scales()->Assign(scaling.scales.begin(), scaling.scales.end());
  const LeastSquares::Options options{.shared = linear.shared_head()};
  absl::StatusOr<LeastSquares> fit =
      LeastSquares::Fit(data, options, StopSoonAfter(context.stop, context.deadline));
  if (absl::IsDeadlineExceeded(fit.status())) {
    fit = LeastSquares::Means(data, options);
    context.observer.OnWarning(MakeWarning("forecasters-left-out",
                                           "`max_seconds` left no time to fit least squares, so "
                                           "expected objectives rest on the mean costs",
                                           "max_seconds"));
  }
  SOLVENT_RETURN_IF_ERROR(fit.status());
  fit->CopyInto(linear);
  return linear;
}

}  // namespace

absl::StatusOr<v1::StoredModel> BestForecast(const v1::StoredModel& model,
                                             std::vector<const v1::StoredModel*> regressions,
                                             const ProblemData& problem, std::uint64_t seed,
                                             const JobContext& context) {
  const Dataset& data = problem.data;
  std::erase_if(regressions, [&](const v1::StoredModel* one) {
    return PricesNewVariables(model) && !PricesNewVariables(*one);
  });
  // A fit to logarithms forecasts less than the mean, so it has to earn its place.
  std::optional<v1::StoredModel> linear;
  if (std::ranges::all_of(regressions, &v1::StoredModel::log_link)) {
    SOLVENT_ASSIGN_OR_RETURN(linear, LeastSquaresLike(model, data, context));
    regressions.insert(regressions.begin(), &*linear);
  }
  const v1::StoredModel* best = *std::ranges::find(regressions, false, &v1::StoredModel::log_link);
  if (regressions.size() == 1 || data.validation.empty()) return NetworkAlone(*best);

  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           ValidationCases(*problem.tasks, data.validation, seed, /*round=*/0));
  double least = kInfinity;
  for (const v1::StoredModel* regression : regressions) {
    const double error = MeanSquaredError(
        data, cases, MakeCostModel(*regression, context.device)->Predict(data, cases));
    if (error < least) {
      least = error;
      best = regression;
    }
  }
  return NetworkAlone(*best);
}

}  // namespace solvent
