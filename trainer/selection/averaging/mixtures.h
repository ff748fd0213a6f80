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

// Returns the mixture that is one of `count` forecasters alone.
Mixture Alone(size_t forecaster, size_t count);

// The squared error of any mixture, which takes no solver.
class MixtureErrors {
 public:
  // `samples` are all the held-out ones, or the first of them.
  MixtureErrors(const Dataset& data, std::span<const int> samples,
                std::span<const FittedForecaster> forecasters);

  double Of(const Mixture& mixture) const;
  // Returns the mixture of least error or, unless it `may_mix`, the one forecaster.
  Mixture Least(bool may_mix) const;

 private:
  // For each pair of forecasters, the sum of the products of their errors.
  std::vector<std::vector<double>> products_;
};

struct ScoredMixture {
  Mixture weights;
  CaseScores regrets;
  double error = 0;
};

// Returns the mixtures best first: by their regret and, where they decide alike, by their error.
std::vector<ScoredMixture> Ranked(std::vector<ScoredMixture> mixtures);

// Returns the even mixtures of the best two of some ranked forecasters, and so on for a few sizes.
std::vector<Mixture> MixturesOfTheBest(std::span<const ScoredMixture> ranked);

// Averages ranked mixtures, each in proportion to the chance that it decides as well as the first.
// To take that one alone would follow the luck of the held-out samples. One that trails on most
// samples counts for less, and of several that decide alike only the first counts. `blocks` is as
// in TestDesign.
Mixture WeighByEvidence(std::span<const ScoredMixture> ranked, std::span<const int> blocks);

// Moves the weights towards the forecaster that is in use today, as far as the best mixture fails
// to show that it decides better.
Mixture FavourIncumbent(Mixture weights, const ScoredMixture& best, const ScoredMixture& incumbent,
                        std::span<const int> blocks);

Predictions MixHeldOut(const Mixture& mixture, std::span<const FittedForecaster> forecasters);

// Gives a model a forecast and a point policy, over the forecasters that were fitted to all
// samples. It stores those that either mixture uses.
void SetAverage(const Mixture& by_error, const Mixture& by_regret,
                std::span<const FittedForecaster> forecasters, v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGING_MIXTURES_H_
