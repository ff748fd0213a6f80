#include "trainer/selection/averaging/time_folds.h"

#include <algorithm>

namespace solvent {

TimeFolds MakeTimeFolds(const Dataset& data) {
  constexpr size_t kFolds = 4;
  // More samples would cost solves and memory, and change no choice.
  constexpr size_t kLargestFold = 1000;
  TimeFolds cut{data.train};
  cut.samples.insert(cut.samples.end(), data.validation.begin(), data.validation.end());
  cut.samples = data.timeline.InOrder(cut.samples);
  const size_t count = cut.samples.size();
  // The first model is fitted to three tenths of the samples or more.
  const size_t size = std::clamp<size_t>(7 * count / 10 / kFolds, 1, kLargestFold);
  const size_t gap = data.timeline.gap();
  for (size_t end = count; end > size && cut.folds.size() < kFolds; end -= size) {
    const size_t first = end - size;
    cut.folds.insert(cut.folds.begin(), {first - std::min(gap, first / 2), first, end});
  }
  // A lone sample has to stand for both.
  if (cut.folds.empty()) cut.folds.push_back({count, 0, count});
  return cut;
}

}  // namespace solvent
