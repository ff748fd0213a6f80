#ifndef SOLVENT_TRAINER_KINDS_COST_RUN_H_
#define SOLVENT_TRAINER_KINDS_COST_RUN_H_

#include "trainer/kinds/cost/cost_job.h"
#include "trainer/kinds/resolved_job.h"
#include "trainer/solving/optimum_caches.h"

namespace solvent {

// Runs a job from its start or its latest checkpoint: it chooses how to spend its solves, trains by
// its recipe, and tests the model. `of_periods` holds the true optima that a backtest's periods
// share.
absl::StatusOr<FinishedJob> RunCostJob(const CostJob& job, PoolLane& lane,
                                       const JobContext& context,
                                       SharedOptima* of_periods = nullptr);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_RUN_H_
