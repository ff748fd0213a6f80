// How much a job holds and does, as far as that can be told before it runs.
#ifndef SOLVENT_TRAINER_KINDS_COST_JOB_SIZE_H_
#define SOLVENT_TRAINER_KINDS_COST_JOB_SIZE_H_

#include "absl/status/status.h"
#include "trainer/files/resource_limits.h"
#include "trainer/kinds/cost/settings.h"
#include "trainer/selection/expected_work.h"

namespace solvent {

inline constexpr int kMostStaleness = 64;

// Refuses a job whose network or working memory passes the limits.
absl::Status CheckJobSize(const ProblemData& problem, const CostSettings& settings,
                          const ResourceLimits& limits);

// Returns the staleness for a job whose spec leaves it open. It follows from the work that the
// strategy counted, and not from the pool, so the job is the same on any number of workers.
int StalenessFor(const ProblemData& problem, const CostSettings& settings,
                 const v1::SolveStrategy& strategy);

ExpectedWork ExpectedWorkOf(const ProblemData& problem, const CostSettings& settings,
                            const v1::SolveStrategy& strategy);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_JOB_SIZE_H_
