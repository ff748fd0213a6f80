// The plain regression that a stored model keeps beside its own weights. Decision-focused training
// bends a model's outputs away from forecasts, so they cannot say what a decision will earn.
#ifndef SOLVENT_TRAINER_SELECTION_FORECAST_H_
#define SOLVENT_TRAINER_SELECTION_FORECAST_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/problem_data.h"
#include "trainer/training/job_context.h"

namespace solvent {

// Returns the regression for `model`: whichever of `regressions` has the least squared error on the
// validation samples. Least squares joins them unless one of them already fits the costs themselves
// and not their logarithms. If the time is up before that is fitted, the mean takes its place, with
// a warning. The data must hold costs.
absl::StatusOr<v1::StoredModel> BestForecast(const v1::StoredModel& model,
                                             std::vector<const v1::StoredModel*> regressions,
                                             const ProblemData& problem, std::uint64_t seed,
                                             const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_FORECAST_H_
