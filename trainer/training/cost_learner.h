#ifndef SOLVENT_TRAINER_TRAINING_COST_LEARNER_H_
#define SOLVENT_TRAINER_TRAINING_COST_LEARNER_H_

#include <memory>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/cost_training.h"
#include "trainer/training/job_context.h"
#include "trainer/training/learner.h"

namespace solvent {

// Returns each cost's mean magnitude in the training data, which the losses' options are relative
// to. Where the data holds decisions, all are 1.
std::vector<double> CostScales(const Dataset& data);

// Returns the learner that trains a cost model through a loss. It gives the lane of `solves` the
// context's deadline. All the arguments must outlive it.
std::unique_ptr<Learner> MakeCostLearner(const ProblemData& problem, const CostTraining& training,
                                         const v1::StoredModel& model, JobSolves& solves,
                                         const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_COST_LEARNER_H_
