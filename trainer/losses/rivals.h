// What the contrastive and ranking losses share: they compare the true solution with other
// feasible points of the sample's task.
#ifndef SOLVENT_TRAINER_LOSSES_RIVALS_H_
#define SOLVENT_TRAINER_LOSSES_RIVALS_H_

#include <vector>

#include "trainer/losses/loss.h"

namespace solvent {

// The predicted objective and, where no earlier solution is known to fit the task, some
// perturbations of it.
ObjectiveList NearbyObjectives(const LossInput& input, const v1::LossOptions& options);
int NearbySolves(const v1::LossOptions& options, bool task_changes);

// LossInput::Excess of each rival.
std::vector<double> Excesses(const LossInput& input, Doubles objective, const SolutionList& rivals);

// From a gradient over the rivals' predicted excesses to one over the predicted costs.
std::vector<double> GradientOfExcesses(const LossInput& input, const SolutionList& rivals,
                                       Doubles slopes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_RIVALS_H_
