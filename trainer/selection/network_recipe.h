#ifndef SOLVENT_TRAINER_SELECTION_NETWORK_RECIPE_H_
#define SOLVENT_TRAINER_SELECTION_NETWORK_RECIPE_H_

#include "absl/status/statusor.h"
#include "trainer/selection/recipe_context.h"
#include "trainer/selection/selection.h"

namespace solvent {

// The auto recipe's form for a job that asks for one network, or has no costs to forecast. It fits
// solver-free networks, fine-tunes the best of them, and chooses by validation regret. It adds the
// solver-free ones' scores to the job's stored choices, unless they are there already.
absl::StatusOr<Selection> RunNetworkRecipe(const RecipeContext& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_NETWORK_RECIPE_H_
