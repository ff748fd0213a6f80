#ifndef SOLVENT_TRAINER_SELECTION_AVERAGE_RECIPE_H_
#define SOLVENT_TRAINER_SELECTION_AVERAGE_RECIPE_H_

#include "absl/status/statusor.h"
#include "trainer/selection/recipe_context.h"
#include "trainer/selection/selection.h"

namespace solvent {

// The auto recipe's usual form. It averages forecasters by their decisions on held-out samples,
// fine-tunes corrections to that average, and keeps the best as far as the evidence supports it.
absl::StatusOr<Selection> RunAverageRecipe(const RecipeContext& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AVERAGE_RECIPE_H_
