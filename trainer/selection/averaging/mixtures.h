// How forecasters are weighed in their average.
#ifndef SOLVENT_TRAINER_SELECTION_AVERAGING_MIXTURES_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGING_MIXTURES_H_

#include <span>
#include <vector>

#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/case_scores.h"

namespace solvent {

// A weight for each forecaster. They are not negative, and add up to 1.
using Mixture = std::vector<double>;

// Returns the mixture of least squared error on the held-out samples, which takes no solver.
Mixture LeastSquaresMixture(const Dataset& data, std::span<const int> held_out,
                            std::span<const FittedForecaster> forecasters);

// Returns the even mixtures of the best forecaster by its decisions, the best two, and so on for a
// few sizes. The first is that one forecaster.
std::vector<Mixture> MixturesOfTheBest(std::span<const CaseScores> forecasters);

// Averages mixtures, each in proportion to the chance that it decides as well as the one that
// scored best. To take that one alone would follow the luck of the held-out samples.
Mixture WeighByEvidence(std::span<const Mixture> mixtures, std::span<const CaseScores> scores);

// Moves the weights towards the forecaster that is in use today, as far as the best of the mixtures
// fails to show that it decides better.
Mixture FavourIncumbent(Mixture weights, std::span<const CaseScores> mixtures, size_t incumbent,
                        const CaseScores& its_scores);

Predictions MixHeldOut(const Mixture& mixture, std::span<const FittedForecaster> forecasters);

// Gives a model a forecast and a point policy, over the forecasters that were fitted to all
// samples. It stores those that either mixture uses.
void SetAverage(const Mixture& by_error, const Mixture& by_regret,
                std::span<const FittedForecaster> forecasters, v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_MIXTURES_H_
