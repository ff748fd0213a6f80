#include "trainer/selection/averaging/time_folds.h"

#include <algorithm>

namespace solvent {
namespace {

std::vector<TimeFolds::Fold> Cut(std::span<const int> samples, const Timeline& timeline) {
  constexpr size_t kFolds = 4;
  // More samples would cost solves and memory, and change no choice.
  constexpr size_t kLargestFold = 1000;
  // The first model is fitted to about three tenths of the samples or more.
  const size_t size = std::clamp<size_t>(7 * samples.size() / 10 / kFolds, 1, kLargestFold);
  const size_t count = std::min(kFolds, samples.size());
  const std::vector<size_t> starts = timeline.Periods(samples, count * size, count);
  std::vector<TimeFolds::Fold> folds;
  for (size_t i = 0; i < count; ++i) {
    const size_t known = timeline.KnownAt(samples, starts[i]).size();
    if (known > 0 && starts[i] < starts[i + 1]) folds.push_back({known, starts[i], starts[i + 1]});
  }
  return folds;
}

}  // namespace

TimeFolds MakeTimeFolds(const Dataset& data) {
  TimeFolds cut{data.train};
  cut.samples.insert(cut.samples.end(), data.validation.begin(), data.validation.end());
  cut.samples = data.timeline.InOrder(cut.samples);
  cut.folds = Cut(cut.samples, data.timeline);
  // A history of very few different times has to be cut within them.
  if (cut.folds.size() < 2)
    cut.folds = Cut(cut.samples, Timeline({}, false, data.schema.options()));
  // A lone sample has to stand for both.
  if (cut.folds.empty()) cut.folds.push_back({cut.samples.size(), 0, cut.samples.size()});
  cut.tuning = cut.folds.back();
  const size_t known = cut.folds.back().fit_end;
  for (const TimeFolds::Fold& fold : cut.folds) {
    if (fold.first < known) cut.tuning = {fold.fit_end, fold.first, std::min(fold.end, known)};
  }
  return cut;
}

}  // namespace solvent
