#ifndef SOLVENT_TRAINER_TRAINING_RECOURSE_LEARNER_H_
#define SOLVENT_TRAINER_TRAINING_RECOURSE_LEARNER_H_

#include <memory>

#include "trainer/training/cost_training.h"
#include "trainer/training/job_context.h"
#include "trainer/training/learner.h"

namespace solvent {

// Trains a model by score-function gradients of its regret after recourse. The loss's `draws` are
// made in mirrored pairs, and its `noise` is a share of the size of the model's recent errors.
// All the arguments must outlive the result.
std::unique_ptr<Learner> MakeRecourseLearner(const ProblemData& problem,
                                             const CostTraining& training,
                                             std::unique_ptr<const DifferentiableModel> model,
                                             JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_RECOURSE_LEARNER_H_
