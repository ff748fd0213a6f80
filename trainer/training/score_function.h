// The score-function estimate of a gradient (Silvestri et al.). It needs only the regrets of
// noisy predictions, so it works wherever in a task the predictions stand.
#ifndef SOLVENT_TRAINER_TRAINING_SCORE_FUNCTION_H_
#define SOLVENT_TRAINER_TRAINING_SCORE_FUNCTION_H_

#include <span>
#include <vector>

#include "common/keyed_random.h"
#include "common/milp.h"

namespace solvent {

// Two draws on opposite sides of a prediction. Each is the other's baseline, so that all of the
// regret that does not depend on the draw cancels.
class MirroredDraws {
 public:
  // `sigmas` has the standard deviation of each cost's noise, which is positive.
  MirroredDraws(Doubles predicted, Doubles sigmas, KeyedRandom& random);

  Doubles first() const { return first_; }
  Doubles second() const { return second_; }

  // Adds `weight` times an unbiased estimate of the gradient of the expected regret, given how much
  // more regret the first draw led to than the second.
  void AddGradient(double difference, double weight, std::span<double> gradient) const;

 private:
  std::vector<double> first_;
  std::vector<double> second_;
  // The gradient of the logarithm of the first draw's density. The second's is its negative.
  std::vector<double> score_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_SCORE_FUNCTION_H_
