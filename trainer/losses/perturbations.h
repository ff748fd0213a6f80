#ifndef SOLVENT_TRAINER_LOSSES_PERTURBATIONS_H_
#define SOLVENT_TRAINER_LOSSES_PERTURBATIONS_H_

#include <vector>

#include "trainer/losses/loss.h"

namespace solvent {

// Random perturbations of a sample's predicted costs, by the options `draws`, `noise` and
// `noise_kind`. The known part of the objective is left as it is.
class Perturbations {
 public:
  // `input` outlives this.
  Perturbations(const LossInput& input, const v1::LossOptions& options);

  // One for each draw.
  const ObjectiveList& objectives() const { return objectives_; }
  // Turns a gradient over a draw's objective into one over the predicted costs.
  std::vector<double> ToPredicted(int draw, Doubles per_variable) const;
  // The sum of that over all draws.
  std::vector<double> SumToPredicted(const SolutionList& per_variable) const;
  // The gradient of the logarithm of a draw's density, over the predicted costs.
  std::vector<double> Score(int draw) const;

 private:
  Doubles NormalsOf(int draw) const;
  double Factor(double normal) const;

  const LossInput& input_;
  const double noise_;
  const bool multiplicative_;
  // For each draw and cost. Zero for costs that the task does not use.
  std::vector<double> normals_;
  ObjectiveList objectives_;
};

template <int Count>
int SolvesPerDraw(const v1::LossOptions& options, bool) {
  return Count * options.draws();
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_PERTURBATIONS_H_
