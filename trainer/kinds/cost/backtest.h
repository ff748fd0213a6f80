// A backtest is a cost job for each of several periods. `first` is always that of the first period.
#ifndef SOLVENT_TRAINER_KINDS_COST_BACKTEST_H_
#define SOLVENT_TRAINER_KINDS_COST_BACKTEST_H_

#include "trainer/kinds/cost/cost_job.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

// Refuses a backtest that starts from a model which has seen the periods.
absl::Status CheckBacktest(const CostJob& first);

// Turns an estimate of the first period's work into one for the whole backtest.
void ExtendToAllPeriods(const CostJob& first, v1::WorkEstimate& estimate);

// Runs the periods that an earlier start did not finish, side by side, and pools them all.
absl::StatusOr<FinishedJob> RunBacktest(const CostJob& first, const ResourceLimits& limits,
                                        PoolLane& lane, const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_BACKTEST_H_
