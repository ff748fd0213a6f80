#ifndef SOLVENT_TRAINER_SELECTION_DISTRIBUTION_CROSS_FIT_H_
#define SOLVENT_TRAINER_SELECTION_DISTRIBUTION_CROSS_FIT_H_

#include <span>
#include <vector>

#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/fit.h"

namespace solvent {

// One fit of a model of errors, and the rows that it is then asked about. Both lists rise.
struct CrossFitPart {
  std::vector<int> fitted;
  std::vector<int> asked;
};

// Returns parts that ask about each of `count` rows once. Each of a few blocks of the `early` rows
// is predicted from the others, the latest block first, and the later rows from all the early ones.
// So those have no part in any prediction.
std::vector<CrossFitPart> CrossFitParts(size_t count, size_t early);

// Copies the predictions for a part's rows into those for all.
void SetRows(const CrossFitPart& part, const Predictions& some, Predictions& all);

// Predicts each sample of `data` by those parts, from no more than the latest `most_samples`. The
// first part sets the tuning.
absl::StatusOr<Predictions> CrossFit(const ForecasterSpec& spec, const Dataset& data,
                                     std::span<const CrossFitPart> parts, FitRequest request,
                                     Tuning& tuning, size_t most_samples = SIZE_MAX);

// Fits a forecaster with that tuning to all the samples, or the latest `most_samples`.
absl::StatusOr<v1::Forecaster> FitToAll(const ForecasterSpec& spec, const Dataset& data,
                                        FitRequest request, Tuning tuning,
                                        size_t most_samples = SIZE_MAX);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_DISTRIBUTION_CROSS_FIT_H_
