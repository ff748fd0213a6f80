#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_RUN_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_RUN_H_

#include "trainer/kinds/graphs/graph_job.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

// Runs a job on values or sets from its start or its latest checkpoint: it labels the graphs,
// trains, and tests the model.
absl::StatusOr<FinishedJob> RunGraphJob(const GraphJob& job, PoolLane& lane,
                                        const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_RUN_H_
