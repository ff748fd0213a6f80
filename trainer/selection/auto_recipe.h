#ifndef SOLVENT_TRAINER_SELECTION_AUTO_RECIPE_H_
#define SOLVENT_TRAINER_SELECTION_AUTO_RECIPE_H_

#include "absl/status/statusor.h"
#include "solvent/v1/storage.pb.h"
#include "trainer/selection/candidate_specs.h"
#include "trainer/selection/selection.h"
#include "trainer/training/time_budget.h"

namespace solvent {

// Fits solver-free models, fine-tunes the best of them, and chooses by validation regret. It adds
// the solver-free models' scores to the job's stored choices, unless they are there already.
absl::StatusOr<Selection> RunAutoRecipe(const ProblemData& problem, const SearchSpace& space,
                                        v1::JobChoices choices, const TimeBudget& budget,
                                        JobSolves& solves, const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_AUTO_RECIPE_H_
