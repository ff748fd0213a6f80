#ifndef SOLVENT_TRAINER_SELECTION_CANDIDATE_SCORING_H_
#define SOLVENT_TRAINER_SELECTION_CANDIDATE_SCORING_H_

#include <span>
#include <string>

#include "trainer/selection/selection.h"
#include "trainer/training/cost_training.h"

namespace solvent {

// On how many tasks each validation sample is scored, to choose among the candidates.
int SelectionRounds(const TaskSource& tasks);

// Scores the candidates' decisions on the validation samples, with the validation solves of
// `training`, as a stage of the job. It records the scores in their summaries and returns true,
// unless the stage's deadline comes first.
absl::StatusOr<bool> ScoreCandidates(const ProblemData& problem, const CostTraining& training,
                                     std::span<TrainedCandidate* const> candidates, Stage stage,
                                     JobSolves& solves, const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CANDIDATE_SCORING_H_
