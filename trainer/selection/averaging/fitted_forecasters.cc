#include "trainer/selection/averaging/fitted_forecasters.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

// Without `every_fold`, only the whole is kept.
absl::StatusOr<v1::FittedForecasters> Fit(const Dataset& data, const TimeFolds& folds,
                                          const ForecasterSpec& spec, FitRequest request,
                                          bool every_fold) {
  v1::FittedForecasters fitted;
  Tuning tuning;
  request.samples = folds.FitOf(folds.tuning);
  request.held_out = folds.HeldOutOf(folds.tuning);
  SOLVENT_ASSIGN_OR_RETURN(const v1::Forecaster tuned, FitForecaster(spec, data, request, tuning));
  request.held_out = {};
  for (size_t i = 0; every_fold && i < folds.folds.size(); ++i) {
    request.samples = folds.FitOf(folds.folds[i]);
    const bool is_tuned = folds.folds[i].first == folds.tuning.first;
    SOLVENT_ASSIGN_OR_RETURN(*fitted.add_by_fold(),
                             is_tuned ? tuned : FitForecaster(spec, data, request, tuning));
  }
  request.samples = folds.samples;
  request.networks = kNetworksInWhole;
  SOLVENT_ASSIGN_OR_RETURN(*fitted.mutable_whole(), FitForecaster(spec, data, request, tuning));
  *fitted.mutable_whole()->mutable_tuning() = StoredTuning(tuning);
  return fitted;
}

// The mean has to be there, or the job would have no model. It takes one pass over the costs.
StopCheck CheckFor(const ForecasterSpec& spec, const JobContext& context, absl::Time deadline) {
  return spec.kind == kConstantKind ? StopAt(context.stop) : StopAt(context.stop, deadline);
}

absl::StatusOr<Predictions> HeldOutForecasts(const v1::FittedForecasters& fitted,
                                             const Dataset& data, const TimeFolds& folds,
                                             const StopCheck& check) {
  constexpr size_t kValuesInAStep = 50'000;
  const size_t block = 1 + kValuesInAStep / (data.Features(0).size() + data.cost_count());
  Predictions all{data.cost_names.size()};
  for (int i = 0; i < folds.folds.size(); ++i) {
    const std::vector<Case> cases = WithoutTasks(folds.HeldOutOf(folds.folds[i]));
    for (size_t first = 0; first < cases.size(); first += block) {
      SOLVENT_RETURN_IF_ERROR(check());
      const Predictions some =
          MakeForecaster(fitted.by_fold(i))
              ->Predict(data,
                        std::span(cases).subspan(first, std::min(block, cases.size() - first)));
      all.costs.insert(all.costs.end(), some.costs.begin(), some.costs.end());
    }
  }
  return all;
}

void WarnOfLeftOut(std::span<const ForecasterSpec> specs, std::span<const FittedForecaster> fitted,
                   JobObserver& observer) {
  std::vector<std::string> names;
  for (int place = 0; place < specs.size(); ++place) {
    if (std::ranges::count(fitted, place, &FittedForecaster::place) == 0)
      names.push_back(specs[place].name);
  }
  if (names.empty()) return;
  observer.OnWarning(MakeWarning("forecasters-left-out",
                                 "`max_seconds` left no time to fit these, so they are left out: " +
                                     absl::StrJoin(names, "; "),
                                 "max_seconds"));
}

// Fits forecasters, or takes them from the job's folder, on any number of threads.
class Fitter {
 public:
  Fitter(const Dataset& data, const TimeFolds& folds, const Fitting& fitting,
         const JobContext& context)
      : data_(data), folds_(folds), fitting_(fitting), context_(context) {}

  absl::StatusOr<FittedForecaster> Complete(const ForecasterSpec& spec, int place) {
    const bool saves = !context_.directory.empty();
    const Path path = context_.directory / kCandidatesFolder / absl::StrCat("forecaster-", place);
    v1::FittedForecasters fitted;
    // Another release may have had another forecaster in this place.
    const bool is_new = !saves || !LoadSideFile(path, fitted) || fitted.whole().name() != spec.name;
    const StopCheck check =
        is_new ? CheckFor(spec, context_, fitting_.deadline) : StopAt(context_.stop);
    if (is_new) {
      SOLVENT_ASSIGN_OR_RETURN(fitted,
                               Fit(data_, folds_, spec, {.seed = fitting_.seed, .check = check},
                                   /*every_fold=*/true));
    }
    SOLVENT_ASSIGN_OR_RETURN(Predictions held_out, HeldOutForecasts(fitted, data_, folds_, check));
    if (is_new) {
      if (saves) SOLVENT_RETURN_IF_ERROR(SaveSideFile(path, fitted));
      const absl::MutexLock lock(observer_mutex_);
      context_.observer.OnCheckpoint();
    }
    return FittedForecaster{std::move(*fitted.mutable_whole()), std::move(held_out), place};
  }

 private:
  const Dataset& data_;
  const TimeFolds& folds_;
  const Fitting& fitting_;
  const JobContext& context_;
  absl::Mutex observer_mutex_;
};

}  // namespace

absl::StatusOr<std::vector<FittedForecaster>> FitForecasters(const Dataset& data,
                                                             const TimeFolds& folds,
                                                             std::span<const ForecasterSpec> specs,
                                                             const Fitting& fitting,
                                                             const JobContext& context) {
  if (!context.directory.empty())
    SOLVENT_RETURN_IF_ERROR(MakeDirectories(context.directory / kCandidatesFolder));
  Fitter fitter(data, folds, fitting, context);
  std::vector<std::optional<FittedForecaster>> all(specs.size());
  std::atomic<int> next = 0;
  const auto work = [&]() -> absl::Status {
    for (int i = next++; i < specs.size(); i = next++) {
      absl::StatusOr<FittedForecaster> one = fitter.Complete(specs[i], i);
      if (absl::IsDeadlineExceeded(one.status())) continue;
      SOLVENT_ASSIGN_OR_RETURN(all[i], std::move(one));
    }
    return absl::OkStatus();
  };
  // These threads are the trainer's own, however many workers there are.
  const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  std::vector<std::future<absl::Status>> running(
      std::min<size_t>(std::clamp(fitting.threads, 1, cores), specs.size()));
  for (std::future<absl::Status>& thread : running) thread = std::async(std::launch::async, work);
  absl::Status status;
  for (std::future<absl::Status>& thread : running) status.Update(thread.get());
  SOLVENT_RETURN_IF_ERROR(status);
  std::vector<FittedForecaster> complete;
  for (std::optional<FittedForecaster>& one : all) {
    if (one) complete.push_back(*std::move(one));
  }
  WarnOfLeftOut(specs, complete, context.observer);
  return complete;
}

absl::StatusOr<v1::StoredBaselines> FitBaselines(const Dataset& data, const Fitting& fitting,
                                                 const JobContext& context) {
  const TimeFolds folds = MakeTimeFolds(data);
  const std::vector<ForecasterSpec> specs = BaselineSpecs(data);
  std::vector<FittedForecaster> complete;
  for (int place = 0; place < specs.size(); ++place) {
    const FitRequest request{.seed = fitting.seed,
                             .check = CheckFor(specs[place], context, fitting.deadline)};
    absl::StatusOr<v1::FittedForecasters> fitted =
        Fit(data, folds, specs[place], request, /*every_fold=*/false);
    if (absl::IsDeadlineExceeded(fitted.status())) continue;
    SOLVENT_RETURN_IF_ERROR(fitted.status());
    complete.push_back({.whole = std::move(*fitted->mutable_whole()), .place = place});
  }
  WarnOfLeftOut(specs, complete, context.observer);
  return BaselinesAmong(complete);
}

v1::StoredBaselines BaselinesAmong(std::span<const FittedForecaster> forecasters) {
  v1::StoredBaselines baselines;
  for (const FittedForecaster& one : forecasters) {
    if (one.place > kTreesForecaster) continue;
    v1::Forecaster& baseline = one.place == kMeanForecaster    ? *baselines.mutable_mean()
                               : one.place == kRidgeForecaster ? *baselines.mutable_ridge()
                                                               : *baselines.mutable_boosted_trees();
    baseline = one.whole;
    // A baseline is the plain method that a planner would try.
    baseline.clear_recent_level();
  }
  return baselines;
}

}  // namespace solvent
