#ifndef SOLVENT_TRAINER_SELECTION_STARTING_MODELS_H_
#define SOLVENT_TRAINER_SELECTION_STARTING_MODELS_H_

#include <span>
#include <vector>

#include "trainer/selection/candidate_specs.h"
#include "trainer/selection/parallel_trainer.h"

namespace solvent {

// Fits the solver-free candidates, and returns one for each spec. Regressions are trained side by
// side under `rules`.
absl::StatusOr<std::vector<TrainedCandidate>> FitStartingModels(
    const ProblemData& problem, const SearchSpace& space, std::span<const CandidateSpec> specs,
    const ParallelTrainer::Rules& rules, ParallelTrainer& trainer);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_STARTING_MODELS_H_
