#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_TIME_FOLDS_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_TIME_FOLDS_H_

#include <span>
#include <vector>

#include "trainer/samples/dataset.h"

namespace solvent {

// The training and validation samples, cut so that each of the later ones is forecast by a model
// that has seen only earlier ones. One validation period is often too short to tell models apart.
struct TimeFolds {
  struct Fold {
    // The model is fitted to the samples before `fit_end`, and forecasts those in [first, end).
    size_t fit_end = 0;
    size_t first = 0;
    size_t end = 0;
  };

  std::span<const int> FitOf(const Fold& fold) const {
    return std::span(samples).first(fold.fit_end);
  }
  std::span<const int> HeldOutOf(const Fold& fold) const {
    return std::span(samples).subspan(fold.first, fold.end - fold.first);
  }
  // Those of all the folds.
  std::span<const int> held_out() const { return std::span(samples).subspan(folds.front().first); }

  // Oldest first.
  std::vector<int> samples;
  // At least one, in order. They end with the last sample.
  std::vector<Fold> folds;
};

TimeFolds MakeTimeFolds(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_TIME_FOLDS_H_
