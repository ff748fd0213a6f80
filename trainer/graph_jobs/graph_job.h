#ifndef SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_JOB_H_
#define SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_JOB_H_

#include <vector>

#include "trainer/graph_jobs/graph_workload.h"
#include "trainer/training/job_context.h"

namespace solvent {

struct TrainedGraphModel {
  v1::StoredModel model;
  v1::JobResult result;
  std::vector<v1::EpochReport> epochs;
};

// Runs a job on values or sets from its start or its latest checkpoint to its result.
absl::StatusOr<TrainedGraphModel> RunGraphJob(const GraphWorkload& workload, PoolLane& lane,
                                              const JobContext& context);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_JOB_H_
