#include "trainer/selection/held_out.h"

#include <algorithm>
#include <iterator>
#include <span>

#include "trainer/evaluation/seen_samples.h"
#include "trainer/selection/averaging/time_folds.h"

namespace solvent {
namespace {

constexpr size_t kFewestScored = 24;

std::vector<int> Latest(std::span<const int> samples, size_t count = SIZE_MAX) {
  samples = samples.last(std::min(count, samples.size()));
  return {samples.begin(), samples.end()};
}

std::vector<int> NewTo(const v1::StoredModel& earlier, const Dataset& data,
                       std::span<const int> samples) {
  std::vector<int> unseen;
  std::ranges::remove_copy_if(samples, std::back_inserter(unseen), [&](int sample) {
    return HasSeen(earlier.provenance(), data, sample);
  });
  return unseen;
}

void LeaveOutSeen(const v1::StoredModel& earlier, const Dataset& data, HeldOut& sets) {
  sets.stopping = NewTo(earlier, data, sets.stopping);
  sets.judged = NewTo(earlier, data, sets.judged);
  if (2 * sets.stopping.size() >= sets.judged.size()) return;
  // The new samples are mostly the latest, so the judged ones give up their first half.
  const size_t half = data.timeline.StartOfTime(sets.judged, sets.judged.size() / 2);
  std::ranges::copy(data.timeline.KnownAt(sets.judged, half), std::back_inserter(sets.stopping));
  sets.judged = Latest(sets.judged, sets.judged.size() - half);
}

}  // namespace

HeldOut ShareOutSamples(const Dataset& data, std::int64_t work, const v1::StoredModel* earlier) {
  const TimeFolds folds = MakeTimeFolds(data);
  const size_t first = folds.folds.front().first;
  const TimeFolds::Fold& tuning = folds.tuning;
  HeldOut sets{.all = Latest(folds.held_out()),
               .early = Latest(folds.Between(first, tuning.end)),
               .training = Latest(folds.Between(first, std::max(first, tuning.fit_end)))};
  if (sets.early.size() < sets.all.size()) {
    sets.stopping = Latest(folds.HeldOutOf(tuning));
    sets.judged = Latest(folds.HeldOutOf(folds.folds.back()));
  }
  // All that is held out gives errors, but only complete samples are solved.
  for (std::vector<int>* solved : {&sets.training, &sets.stopping, &sets.judged})
    *solved = data.Scorable(*solved);
  std::vector<int> early = data.Scorable(sets.early);
  if (early.empty()) early = data.Scorable(sets.all);
  if (sets.training.empty()) sets.training = early;
  if (earlier != nullptr) LeaveOutSeen(*earlier, data, sets);
  sets.stopping = LatestAffordable(sets.stopping, work);
  // The forecasters are scored on both of these, which share what one pass may cost.
  sets.judged = LatestAffordable(sets.judged, 2 * work);
  sets.weighed = Latest(early, std::max(kFewestScored, AffordableSamples(sets.all.size(), work) -
                                                           sets.judged.size()));
  return sets;
}

bool CanJudge(const v1::StoredModel& earlier, const Dataset& data) {
  constexpr size_t kEnough = 100;
  const TimeFolds folds = MakeTimeFolds(data);
  const std::span<const int> last = folds.HeldOutOf(folds.folds.back());
  return NewTo(earlier, data, last).size() >= std::min(kEnough, last.size());
}

size_t AffordableSamples(size_t samples, std::int64_t work) {
  // This is about two seconds of solving for each predictor.
  constexpr std::int64_t kBudget = 2'000'000;
  return std::min(samples,
                  std::max<size_t>(kFewestScored, kBudget / std::max<std::int64_t>(work, 1)));
}

std::vector<int> LatestAffordable(std::span<const int> samples, std::int64_t work) {
  return Latest(samples, AffordableSamples(samples.size(), work));
}

}  // namespace solvent
