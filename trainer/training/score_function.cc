#include "trainer/training/score_function.h"

namespace solvent {

MirroredDraws::MirroredDraws(Doubles predicted, Doubles sigmas, KeyedRandom& random)
    : first_(predicted.size()), second_(predicted.size()), score_(predicted.size()) {
  for (size_t k = 0; k < predicted.size(); ++k) {
    const double normal = random.Normal();
    first_[k] = predicted[k] + sigmas[k] * normal;
    second_[k] = predicted[k] - sigmas[k] * normal;
    score_[k] = normal / sigmas[k];
  }
}

void MirroredDraws::AddGradient(double difference, double weight,
                                std::span<double> gradient) const {
  for (size_t k = 0; k < score_.size(); ++k) gradient[k] += weight * difference / 2 * score_[k];
}

}  // namespace solvent
