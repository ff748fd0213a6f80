#ifndef SOLVENT_TRAINER_KINDS_COST_POOLED_PERIODS_H_
#define SOLVENT_TRAINER_KINDS_COST_POOLED_PERIODS_H_

#include <span>

#include "solvent/v1/job.pb.h"
#include "solvent/v1/report.pb.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

struct FinishedPeriod {
  v1::Fold fold;
  v1::JobReport report;
  // Whether an earlier start of the job finished it.
  bool restored = false;
};

// Scores the periods of a backtest as one test, with each baseline that all of them have. `problem`
// is that of any period. The result is left without its timing.
void PoolPeriods(const ProblemData& problem, std::span<const FinishedPeriod> periods,
                 v1::JobResult& result, v1::JobReport& report);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_POOLED_PERIODS_H_
