#ifndef SOLVENT_TRAINER_TRAINING_AUTO_RECIPE_H_
#define SOLVENT_TRAINER_TRAINING_AUTO_RECIPE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/storage.pb.h"
#include "trainer/training/time_budget.h"
#include "trainer/training/training_loop.h"

namespace solvent {

struct Contender {
  v1::Candidate summary;
  v1::StoredModel model;
  TrainingOutcome outcome;
  // Whether it reached the final choice. The others lost a race, or lost on the relaxation.
  bool finalist = false;
};

struct Contest {
  // The solver-free ones first. Exactly one is chosen.
  std::vector<Contender> contenders;
  // Seconds summed over those that were trained.
  v1::Timing effort;
  // Whether the time ran out while candidates were being scored.
  bool out_of_time = false;
};

// Fits solver-free models, fine-tunes the best of them, and chooses by validation regret. It adds
// the solver-free models' scores to the job's choices, unless they are there already.
absl::StatusOr<Contest> RunAutoRecipe(const Workload& workload, v1::JobChoices choices,
                                      const TimeBudget& budget, JobSolves& solves,
                                      const JobContext& context);

// The first with the best validation score among those of one kind, or null.
const Contender* BestOfKind(const Contest& contest, bool decision_focused);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_AUTO_RECIPE_H_
