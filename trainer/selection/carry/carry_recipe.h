// The default job where each sample hands state on to the next.
#ifndef SOLVENT_TRAINER_SELECTION_CARRY_CARRY_RECIPE_H_
#define SOLVENT_TRAINER_SELECTION_CARRY_CARRY_RECIPE_H_

#include "trainer/selection/expected_work.h"
#include "trainer/selection/held_out.h"
#include "trainer/selection/recipe_context.h"
#include "trainer/selection/selection.h"

namespace solvent {

// Fits the forecast for accuracy alone, since one sample's regret says nothing of a run. It then
// learns each rule for what is carried, and keeps the one whose run does best on the judged
// samples.
absl::StatusOr<Selection> RunCarryRecipe(const RecipeContext& job, const HeldOut& samples);

ExpectedWork CarryRecipeWork(const HeldOut& samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CARRY_CARRY_RECIPE_H_
