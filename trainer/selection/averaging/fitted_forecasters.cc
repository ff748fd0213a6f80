#include "trainer/selection/averaging/fitted_forecasters.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

// An MLP owes much to its first weights, so the one that is kept is a mean of several.
constexpr int kNetworksInWhole = 3;

// Without `every_fold`, only the last fold's model is made.
absl::StatusOr<v1::FittedForecasters> Fit(const Dataset& data, const TimeFolds& folds,
                                          const ForecasterSpec& spec, FitRequest request,
                                          bool every_fold) {
  v1::FittedForecasters fitted;
  Tuning tuning;
  request.samples = folds.FitOf(folds.folds.back());
  request.held_out = folds.HeldOutOf(folds.folds.back());
  SOLVENT_ASSIGN_OR_RETURN(v1::Forecaster last, FitForecaster(spec, data, request, tuning));
  request.held_out = {};
  for (size_t i = 0; every_fold && i + 1 < folds.folds.size(); ++i) {
    request.samples = folds.FitOf(folds.folds[i]);
    SOLVENT_ASSIGN_OR_RETURN(*fitted.add_by_fold(), FitForecaster(spec, data, request, tuning));
  }
  *fitted.add_by_fold() = std::move(last);
  request.samples = folds.samples;
  request.networks = kNetworksInWhole;
  SOLVENT_ASSIGN_OR_RETURN(*fitted.mutable_whole(), FitForecaster(spec, data, request, tuning));
  return fitted;
}

FittedForecaster WithForecasts(v1::FittedForecasters fitted, const Dataset& data,
                               const TimeFolds& folds) {
  FittedForecaster one{std::move(*fitted.mutable_whole()), {data.cost_names.size()}};
  for (int i = 0; i < folds.folds.size(); ++i) {
    const Predictions some = MakeForecaster(fitted.by_fold(i))
                                 ->Predict(data, WithoutTasks(folds.HeldOutOf(folds.folds[i])));
    one.held_out.costs.insert(one.held_out.costs.end(), some.costs.begin(), some.costs.end());
  }
  return one;
}

}  // namespace

absl::StatusOr<std::vector<FittedForecaster>> FitForecasters(const Dataset& data,
                                                             const TimeFolds& folds,
                                                             std::span<const ForecasterSpec> specs,
                                                             std::uint64_t seed, int threads,
                                                             const JobContext& context) {
  const bool saves = !context.directory.empty();
  const Path folder = context.directory / kCandidatesFolder;
  if (saves) SOLVENT_RETURN_IF_ERROR(MakeDirectories(folder));
  const FitRequest request{.seed = seed, .should_stop = [&] {
                             return context.stop.stop_requested() ||
                                    absl::Now() >= context.deadline;
                           }};
  std::vector<FittedForecaster> all(specs.size());
  std::atomic<size_t> next = 0;
  absl::Mutex observer_mutex;
  const auto work = [&]() -> absl::Status {
    for (size_t i = next++; i < specs.size(); i = next++) {
      const Path path = folder / absl::StrCat("forecaster-", i);
      v1::FittedForecasters fitted;
      if (!saves || !LoadSideFile(path, fitted) || fitted.whole().name() != specs[i].name) {
        SOLVENT_ASSIGN_OR_RETURN(fitted, Fit(data, folds, specs[i], request, /*every_fold=*/true));
        if (context.stop.stop_requested()) return absl::CancelledError("cancelled");
        // A fit that the deadline cut short is the best that there will be time for.
        if (saves) SOLVENT_RETURN_IF_ERROR(SaveSideFile(path, fitted));
        const absl::MutexLock lock(observer_mutex);
        context.observer.OnCheckpoint();
      }
      all[i] = WithForecasts(std::move(fitted), data, folds);
    }
    return absl::OkStatus();
  };
  // These threads are the trainer's own, however many workers there are.
  const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  std::vector<std::future<absl::Status>> running(
      std::min<size_t>(std::clamp(threads, 1, cores), specs.size()));
  for (std::future<absl::Status>& thread : running) thread = std::async(std::launch::async, work);
  absl::Status status;
  for (std::future<absl::Status>& thread : running) status.Update(thread.get());
  SOLVENT_RETURN_IF_ERROR(status);
  return all;
}

absl::StatusOr<v1::StoredBaselines> FitBaselines(const Dataset& data, std::uint64_t seed,
                                                 const std::stop_token& stop) {
  const TimeFolds folds = MakeTimeFolds(data);
  const FitRequest request{.seed = seed, .should_stop = [&] { return stop.stop_requested(); }};
  std::vector<FittedForecaster> all;
  for (const ForecasterSpec& spec : BaselineSpecs()) {
    SOLVENT_ASSIGN_OR_RETURN(v1::FittedForecasters fitted,
                             Fit(data, folds, spec, request, /*every_fold=*/false));
    all.push_back({std::move(*fitted.mutable_whole())});
  }
  if (stop.stop_requested()) return absl::CancelledError("cancelled");
  return BaselinesAmong(all);
}

v1::StoredBaselines BaselinesAmong(std::span<const FittedForecaster> forecasters) {
  v1::StoredBaselines baselines;
  *baselines.mutable_mean() = forecasters[kMeanForecaster].whole;
  *baselines.mutable_ridge() = forecasters[kRidgeForecaster].whole;
  *baselines.mutable_boosted_trees() = forecasters[kTreesForecaster].whole;
  return baselines;
}

}  // namespace solvent
