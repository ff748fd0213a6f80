#include "trainer/selection/averaging/fitted_forecasters.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "common/parallel.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/selection/averaging/refit.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

absl::StatusOr<v1::Forecaster> FitTuned(const Dataset& data, const TimeFolds& folds,
                                        const ForecasterSpec& spec, FitRequest request,
                                        Tuning& tuning) {
  request.samples = folds.FitOf(folds.tuning);
  request.held_out = folds.HeldOutOf(folds.tuning);
  return FitForecaster(spec, data, request, tuning);
}

absl::StatusOr<v1::Forecaster> FitWhole(const Dataset& data, const TimeFolds& folds,
                                        const ForecasterSpec& spec, FitRequest request,
                                        Tuning tuning) {
  request.samples = folds.samples;
  request.networks = kNetworksInWhole;
  SOLVENT_ASSIGN_OR_RETURN(v1::Forecaster whole, FitForecaster(spec, data, request, tuning));
  *whole.mutable_tuning() = StoredTuning(tuning);
  return whole;
}

Path SideFileOf(const JobContext& context, int place, std::string_view suffix = "") {
  return context.directory / kCandidatesFolder / absl::StrCat("forecaster-", place, suffix);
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

// One forecaster on its way through a queue. Its tuning comes first, and its other fits then go
// side by side.
class Fitter {
 public:
  // What the fitters of a job have in common.
  struct Workshop {
    const Dataset& data;
    const TimeFolds& folds;
    const Fitting& fitting;
    const JobContext& context;
    StepQueue queue;
    absl::Mutex observer_mutex;
  };

  Fitter(Workshop& shop, const ForecasterSpec& spec, int place)
      : shop_(shop),
        spec_(spec),
        place_(place),
        request_{.seed = shop.fitting.seed,
                 .check = CheckFor(spec, shop.context, shop.fitting.deadline)} {
    Queue([this] { return Begin(); });
  }

  // It is empty if the time ran out.
  std::optional<FittedForecaster>& result() { return result_; }

 private:
  bool saves() const { return !shop_.context.directory.empty(); }

  // Whichever step ends last completes the forecaster.
  void Queue(StepQueue::Step step) {
    ++open_steps_;
    shop_.queue.Add(place_, [this, own = std::move(step)]() mutable {
      absl::Status status = own();
      if (status.ok() && --open_steps_ == 0) status = Complete();
      return absl::IsDeadlineExceeded(status) ? absl::OkStatus() : status;
    });
  }

  absl::Status Begin() {
    // Another release may have had another forecaster in this place.
    is_new_ = !saves() || !LoadSideFile(SideFileOf(shop_.context, place_), fitted_) ||
              fitted_.whole().name() != spec_.name;
    if (!is_new_) return absl::OkStatus();
    const TimeFolds& folds = shop_.folds;
    SOLVENT_ASSIGN_OR_RETURN(const v1::Forecaster tuned,
                             FitTuned(shop_.data, folds, spec_, request_, tuning_));
    fitted_.Clear();
    fitted_.set_whole_is_pending(place_ > kTreesForecaster &&
                                 shop_.fitting.deadline == absl::InfiniteFuture());
    // The longest fits start first.
    if (!fitted_.whole_is_pending()) {
      Queue([this, whole = fitted_.mutable_whole()]() -> absl::Status {
        SOLVENT_ASSIGN_OR_RETURN(*whole,
                                 FitWhole(shop_.data, shop_.folds, spec_, request_, tuning_));
        return absl::OkStatus();
      });
    }
    while (fitted_.by_fold_size() < folds.folds.size()) fitted_.add_by_fold();
    for (int i = fitted_.by_fold_size() - 1; i >= 0; --i) {
      v1::Forecaster& own = *fitted_.mutable_by_fold(i);
      const TimeFolds::Fold& fold = folds.folds[i];
      if (fold.first == folds.tuning.first) {
        own = tuned;
      } else {
        Queue([this, &fold, &own] { return FitFold(fold, own); });
      }
    }
    return absl::OkStatus();
  }

  absl::Status FitFold(const TimeFolds::Fold& fold, v1::Forecaster& fitted) const {
    FitRequest request = request_;
    request.samples = shop_.folds.FitOf(fold);
    Tuning tuning = tuning_;
    SOLVENT_ASSIGN_OR_RETURN(fitted, FitForecaster(spec_, shop_.data, request, tuning));
    return absl::OkStatus();
  }

  absl::Status Complete() {
    SOLVENT_ASSIGN_OR_RETURN(
        Predictions held_out,
        HeldOutForecasts(fitted_, shop_.data, shop_.folds,
                         is_new_ ? request_.check : StopAt(shop_.context.stop)));
    if (is_new_ && fitted_.whole_is_pending()) {
      *fitted_.mutable_whole() = *fitted_.by_fold().rbegin();
      *fitted_.mutable_whole()->mutable_tuning() = StoredTuning(tuning_);
    }
    if (is_new_) {
      if (saves())
        SOLVENT_RETURN_IF_ERROR(SaveSideFile(SideFileOf(shop_.context, place_), fitted_));
      const absl::MutexLock lock(shop_.observer_mutex);
      shop_.context.observer.OnCheckpoint();
    }
    result_ = {std::move(*fitted_.mutable_whole()), std::move(held_out), place_,
               fitted_.whole_is_pending()};
    fitted_ = {};
    return absl::OkStatus();
  }

  Workshop& shop_;
  const ForecasterSpec& spec_;
  const int place_;
  const FitRequest request_;
  std::atomic<int> open_steps_ = 0;
  bool is_new_ = true;
  Tuning tuning_;
  v1::FittedForecasters fitted_;
  std::optional<FittedForecaster> result_;
};

}  // namespace

int FitsAtOnce(const Dataset& data) {
  constexpr size_t kMostValues = 200'000'000;
  const size_t fit = kMostValues / (1 + data.features.size() + data.costs.size());
  return static_cast<int>(std::min<size_t>(AvailableCpus(), std::max<size_t>(fit, 2)));
}

absl::StatusOr<std::vector<FittedForecaster>> FitForecasters(const Dataset& data,
                                                             const TimeFolds& folds,
                                                             std::span<const ForecasterSpec> specs,
                                                             const Fitting& fitting,
                                                             const JobContext& context) {
  if (!context.directory.empty())
    SOLVENT_RETURN_IF_ERROR(MakeDirectories(context.directory / kCandidatesFolder));
  Fitter::Workshop shop{data, folds, fitting, context};
  std::deque<Fitter> fitters;
  for (int place = 0; place < specs.size(); ++place)
    fitters.emplace_back(shop, specs[place], place);
  SOLVENT_RETURN_IF_ERROR(shop.queue.Run(FitsAtOnce(data)));

  std::vector<FittedForecaster> complete;
  for (Fitter& fitter : fitters) {
    if (std::optional<FittedForecaster>& one = fitter.result()) complete.push_back(*std::move(one));
  }
  WarnOfLeftOut(specs, complete, context.observer);
  return complete;
}

absl::Status CompleteForecast(const Dataset& data, const TimeFolds& folds,
                              std::span<const ForecasterSpec> specs,
                              std::span<const FittedForecaster> forecasters, std::uint64_t seed,
                              const JobContext& context, v1::Forecast& forecast) {
  // Each pending forecaster that is needed, with its places in the forecast.
  std::vector<std::pair<const FittedForecaster*, std::vector<v1::Forecaster*>>> needed;
  for (const FittedForecaster& one : forecasters) {
    std::vector<v1::Forecaster*> places = ForecastersIn(forecast);
    std::erase_if(places,
                  [&](const v1::Forecaster* held) { return held->name() != one.whole.name(); });
    if (one.is_pending && !places.empty()) needed.emplace_back(&one, std::move(places));
  }
  const FitRequest request{.seed = seed, .check = StopAt(context.stop)};
  const bool saves = !context.directory.empty();
  return ForEachInParallel(needed.size(), FitsAtOnce(data), [&](size_t i) {
    const auto& [pending, places] = needed[i];
    const Path path = SideFileOf(context, pending->place, "-whole");
    v1::Forecaster whole;
    if (!saves || !LoadSideFile(path, whole) || whole.name() != pending->whole.name()) {
      SOLVENT_ASSIGN_OR_RETURN(whole, FitWhole(data, folds, specs[pending->place], request,
                                               RecordedTuning(pending->whole).value_or(Tuning())));
      if (saves) SOLVENT_RETURN_IF_ERROR(SaveSideFile(path, whole));
    }
    for (v1::Forecaster* place : places) *place = whole;
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::StoredBaselines> FitBaselines(const Dataset& data, const Fitting& fitting,
                                                 const JobContext& context) {
  const TimeFolds folds = MakeTimeFolds(data);
  const std::vector<ForecasterSpec> specs = BaselineSpecs(data);
  std::vector<FittedForecaster> complete;
  for (int place = 0; place < specs.size(); ++place) {
    const FitRequest request{.seed = fitting.seed,
                             .check = CheckFor(specs[place], context, fitting.deadline)};
    Tuning tuning;
    absl::StatusOr<v1::Forecaster> fitted = FitTuned(data, folds, specs[place], request, tuning);
    if (fitted.ok()) fitted = FitWhole(data, folds, specs[place], request, tuning);
    if (absl::IsDeadlineExceeded(fitted.status())) continue;
    SOLVENT_RETURN_IF_ERROR(fitted.status());
    complete.push_back({.whole = *std::move(fitted), .place = place});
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
