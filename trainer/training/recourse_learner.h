#ifndef SOLVENT_TRAINER_TRAINING_RECOURSE_LEARNER_H_
#define SOLVENT_TRAINER_TRAINING_RECOURSE_LEARNER_H_

#include <memory>

#include "trainer/training/cost_training.h"
#include "trainer/training/job_context.h"
#include "trainer/training/learner.h"

namespace solvent {

// Trains a point forecast of uncertain entries, or a network that tunes scenarios, by duals.
//
// Raising an entry's forecast makes the plan provide for one more unit of it. That costs the
// entry's marginal in the plan, and saves its marginal under the truth, so the gradient is the
// difference. For a newsvendor it is that of the quantile loss at the critical ratio. A plan over
// scenarios has the mean of their marginals, which the loss's `draws` of them estimate. Plans are
// relaxed.
//
// All the arguments must outlive the result.
std::unique_ptr<Learner> MakeRecourseLearner(const ProblemData& problem,
                                             const CostTraining& training,
                                             std::unique_ptr<const DifferentiableModel> model,
                                             JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_RECOURSE_LEARNER_H_
