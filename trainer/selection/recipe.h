// The auto recipe. It weighs forecasters by their decisions on held-out samples, tries scenarios
// around their mixture and networks that correct it, and keeps what the evidence supports.
#ifndef SOLVENT_TRAINER_SELECTION_RECIPE_H_
#define SOLVENT_TRAINER_SELECTION_RECIPE_H_

#include "absl/status/statusor.h"
#include "trainer/selection/expected_work.h"
#include "trainer/selection/recipe_context.h"
#include "trainer/selection/selection.h"

namespace solvent {

// This rises whenever the recipe can no longer go on from the checkpoints that it used to keep.
inline constexpr int kRecipeVersion = 1;

absl::StatusOr<Selection> RunRecipe(const RecipeContext& job);

ExpectedWork RecipeWork(const ProblemData& problem, const SearchSpace& space,
                        const v1::SolveStrategy& strategy);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_RECIPE_H_
