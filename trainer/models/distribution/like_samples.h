// Past samples weighted by their likeness to a new one (Bertsimas and Kallus 2020).
#ifndef SOLVENT_TRAINER_MODELS_DISTRIBUTION_LIKE_SAMPLES_H_
#define SOLVENT_TRAINER_MODELS_DISTRIBUTION_LIKE_SAMPLES_H_

#include <span>

#include "trainer/models/distribution/distribution.h"

namespace solvent {

// `errors` has a row for each of some samples, with NaN for an error that it lacks. Likeness is
// measured in the features that go most with those errors and with `centres`, the samples'
// forecast. The result has no features if none does, and no weight.
v1::LikeSamples FitLikeSamples(const Dataset& data, std::span<const int> samples,
                               const Predictions& centres, const Predictions& errors);

// The shift is the weighted mean of the nearest samples' errors, and the stretch their mean
// distance from it. Of the distribution it takes the columns.
Shape ShapeOf(const v1::LikeSamples& like, const v1::Distribution& distribution,
              const Dataset& data, std::span<const Case> cases);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_DISTRIBUTION_LIKE_SAMPLES_H_
