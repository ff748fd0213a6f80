#ifndef SOLVENT_TRAINER_KINDS_COST_FINAL_TEST_H_
#define SOLVENT_TRAINER_KINDS_COST_FINAL_TEST_H_

#include "trainer/kinds/cost/cost_job.h"
#include "trainer/kinds/resolved_job.h"
#include "trainer/selection/selection.h"

namespace solvent {

// Completes the chosen candidate's model with all that predictions need, and tests it beside the
// baselines and the best candidate of the other kind. `spec` is the one that the model is to hold,
// and `settings` are those of that spec. With no test samples, the result has only the candidates.
absl::StatusOr<FinishedJob> TestSelection(const CostJob& job, const v1::JobSpec& spec,
                                          const CostSettings& settings, const Selection& selection,
                                          const v1::SolveStrategy& strategy,
                                          const JobContext& context, JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_FINAL_TEST_H_
