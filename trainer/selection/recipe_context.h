#ifndef SOLVENT_TRAINER_SELECTION_RECIPE_CONTEXT_H_
#define SOLVENT_TRAINER_SELECTION_RECIPE_CONTEXT_H_

#include <span>

#include "solvent/v1/storage.pb.h"
#include "trainer/selection/search_space.h"
#include "trainer/solving/optima_ahead.h"
#include "trainer/solving/solve_strategy.h"
#include "trainer/training/job_context.h"
#include "trainer/training/time_budget.h"

namespace solvent {

// Returns how candidates are scored and trained, which may be on the relaxation.
CostTraining TuningOf(CostTraining training, const v1::SolveStrategy& strategy);

// What the stages of the auto recipe work with.
struct RecipeContext {
  const v1::SolveStrategy& strategy() const { return choices.strategy(); }
  CostTraining Tuning() const { return TuningOf(space.training, strategy()); }

  const ProblemData& problem;
  const SearchSpace& space;
  // What the job has chosen so far, in this start or an earlier one.
  const v1::JobChoices& choices;
  const TimeBudget& budget;
  JobSolves& solves;
  const JobContext& context;
};

// Solves the true optima of training samples once for all candidates, where solves are expensive.
// Candidates that train side by side would otherwise each solve them at the same time.
class TrainingOptima {
 public:
  // `job` must outlive this.
  explicit TrainingOptima(const RecipeContext& job);

  // Queues these samples' optima, to be solved in the time that the job's other solves leave.
  absl::Status Start(std::span<const int> samples);
  // Waits for those, and then solves whichever optima of `samples` are still missing.
  absl::Status Complete(std::span<const int> samples);

 private:
  const RecipeContext& job_;
  const CostTraining tuning_;
  const bool wanted_;
  OptimaAhead optima_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_RECIPE_CONTEXT_H_
