// Training a live model again, on a history that has grown.
#ifndef SOLVENT_TRAINER_KINDS_COST_RETRAIN_H_
#define SOLVENT_TRAINER_KINDS_COST_RETRAIN_H_

#include "trainer/files/resource_limits.h"
#include "trainer/kinds/cost/cost_job.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

// Both take a job with `retrain`, whose `earlier` is the live model.

// Refuses a table that is plainly no history of that model's.
absl::Status CheckRetraining(const CostJob& job);

// Ends with a model of all the samples or, if that way of training does clearly worse on the latest
// new ones, with the live model. The live model's settings and weights are kept, which takes a
// small part of a whole job's time, unless it is stale or the history has outgrown them.
absl::StatusOr<FinishedJob> Retrain(const CostJob& job, const ResourceLimits& limits,
                                    PoolLane& lane, const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_RETRAIN_H_
