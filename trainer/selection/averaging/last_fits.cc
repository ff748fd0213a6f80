#include "trainer/selection/averaging/last_fits.h"

#include <stop_token>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"

namespace solvent {
namespace {

absl::StatusOr<v1::Forecast> FitPending(const std::stop_token& unwanted, const RecipeContext* job,
                                        const std::vector<FittedForecaster>& forecasters,
                                        v1::Forecast forecast) {
  std::stop_source either;
  const std::stop_callback when_unwanted(unwanted, [&] { either.request_stop(); });
  const std::stop_callback when_stopped(job->context.stop, [&] { either.request_stop(); });
  JobContext context = job->context;
  context.stop = either.get_token();
  const Dataset& data = job->problem.data;
  SOLVENT_RETURN_IF_ERROR(CompleteForecast(data, MakeTimeFolds(data), ForecasterSpecs(data),
                                           forecasters, job->space.training.seed, context,
                                           forecast));
  return forecast;
}

}  // namespace

LastFits::LastFits(const RecipeContext& job, std::vector<FittedForecaster> forecasters,
                   v1::Forecast forecast) {
  // These are large, and no fit needs them.
  for (FittedForecaster& one : forecasters) one.held_out = {};
  std::packaged_task task(FitPending);
  whole_ = task.get_future();
  thread_ = std::jthread(std::move(task), &job, std::move(forecasters), std::move(forecast));
}

absl::Status LastFits::Complete(Selection& selection, JobObserver& observer) {
  observer.OnStage({.name = "fitting the average to all the samples"});
  SOLVENT_ASSIGN_OR_RETURN(const v1::Forecast forecast, whole_.get());
  for (TrainedCandidate& candidate : selection.candidates) {
    if (candidate.model.has_forecast()) *candidate.model.mutable_forecast() = forecast;
  }
  return absl::OkStatus();
}

}  // namespace solvent
