#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_TIME_FOLDS_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_TIME_FOLDS_H_

#include <span>
#include <vector>

#include "trainer/samples/dataset.h"

namespace solvent {

// The training and validation samples, cut so that each of the later ones is forecast by a model
// that has seen only earlier ones. One validation period is often too short to tell models apart.
// The last fold judges the candidates, so none of their settings is chosen on it.
struct TimeFolds {
  struct Fold {
    // The model is fitted to the samples before `fit_end`, and forecasts those in [first, end).
    size_t fit_end = 0;
    size_t first = 0;
    size_t end = 0;
  };

  std::span<const int> Between(size_t first, size_t end) const {
    return std::span(samples).subspan(first, end - first);
  }
  std::span<const int> FitOf(const Fold& fold) const { return Between(0, fold.fit_end); }
  std::span<const int> HeldOutOf(const Fold& fold) const { return Between(fold.first, fold.end); }
  // Those of all the folds.
  std::span<const int> held_out() const { return Between(folds.front().first, samples.size()); }

  // Oldest first.
  std::vector<int> samples;
  // At least one, in order. They end with the last sample.
  std::vector<Fold> folds;
  // The latest held-out samples that are known before the last fold, on which settings are chosen.
  // Where there are none this is the last fold itself, and nothing can be judged.
  Fold tuning;
};

TimeFolds MakeTimeFolds(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_TIME_FOLDS_H_
