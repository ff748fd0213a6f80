#ifndef SOLVENT_TRAINER_KINDS_COST_MONITORING_H_
#define SOLVENT_TRAINER_KINDS_COST_MONITORING_H_

#include "trainer/evaluation/evaluation.h"
#include "trainer/kinds/resolved_job.h"
#include "trainer/selection/selection.h"

namespace solvent {

// Gives a finished job's model what it needs to check new samples and to notice that it is stale,
// and sets its test samples against that.
absl::Status AddMonitoring(const ProblemData& problem, const Selection& selection,
                           const Evaluation& test, const JobContext& context,
                           FinishedJob& finished);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_MONITORING_H_
