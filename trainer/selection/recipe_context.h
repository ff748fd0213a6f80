#ifndef SOLVENT_TRAINER_SELECTION_RECIPE_CONTEXT_H_
#define SOLVENT_TRAINER_SELECTION_RECIPE_CONTEXT_H_

#include <span>

#include "solvent/v1/storage.pb.h"
#include "trainer/selection/candidate_specs.h"
#include "trainer/training/job_context.h"
#include "trainer/training/time_budget.h"

namespace solvent {

// The share of `max_seconds` by which fine-tuning has to end, to leave time for the final choice.
inline constexpr double kTrainingShare = 0.85;

// What either form of the auto recipe works with.
struct RecipeContext {
  const v1::SolveStrategy& strategy() const { return choices.strategy(); }
  // How candidates are screened and fine-tuned, which may be on the relaxation.
  CostTraining Tuning() const;
  // Solves the true optima of the samples that `tuning` trains on, where solves are dear.
  // Candidates that train side by side would otherwise each solve them at the same time.
  absl::Status SolveSharedOptima(const CostTraining& tuning) const;

  const ProblemData& problem;
  const SearchSpace& space;
  // What the job has chosen so far, in this start or an earlier one.
  const v1::JobChoices& choices;
  const TimeBudget& budget;
  JobSolves& solves;
  const JobContext& context;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_RECIPE_CONTEXT_H_
