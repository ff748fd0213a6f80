// What the contrastive and ranking losses share: they compare the true solution with other
// feasible points of the sample's task, which are called the solution pool.
#ifndef SOLVENT_TRAINER_LOSSES_SOLUTION_POOL_H_
#define SOLVENT_TRAINER_LOSSES_SOLUTION_POOL_H_

#include <vector>

#include "trainer/losses/loss.h"

namespace solvent {

// The predicted objective and, where no earlier solution is known to fit the task, some
// perturbations of it.
ObjectiveList NearbyObjectives(const LossInput& input, const v1::LossOptions& options);
int NearbySolves(const v1::LossOptions& options, bool task_changes);

// Returns LossInput::Excess for each point of the solution pool.
std::vector<double> Excesses(const LossInput& input, Doubles objective, const SolutionList& pool);

// Turns a gradient over the pool's predicted excesses into one over the predicted costs.
std::vector<double> GradientOfExcesses(const LossInput& input, const SolutionList& pool,
                                       Doubles slopes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_SOLUTION_POOL_H_
