#ifndef SOLVENT_TRAINER_TRAINING_AUTO_RECIPE_H_
#define SOLVENT_TRAINER_TRAINING_AUTO_RECIPE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "trainer/training/training_loop.h"

namespace solvent {

struct Contender {
  v1::Candidate summary;
  v1::StoredModel model;
  TrainingOutcome outcome;
};

struct Contest {
  // The solver-free ones first. Exactly one is chosen.
  std::vector<Contender> contenders;
  // Seconds summed over those that were trained.
  v1::Timing effort;
};

// Fits solver-free models, fine-tunes the best of them, and chooses by validation regret.
absl::StatusOr<Contest> RunAutoRecipe(const Workload& workload, JobSolves& solves,
                                      const JobContext& context);

// The first with the best validation score among those of one kind, or null.
const Contender* BestOfKind(const Contest& contest, bool decision_focused);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_AUTO_RECIPE_H_
