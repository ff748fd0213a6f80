#ifndef SOLVENT_TRAINER_KINDS_SET_SET_JOB_H_
#define SOLVENT_TRAINER_KINDS_SET_SET_JOB_H_

#include "trainer/kinds/graphs/graph_job.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

// Checks a job on sets, fills in its defaults, and reads its graphs.
absl::StatusOr<GraphJob> LoadSetJob(v1::JobSpec spec, const FileReader& files,
                                    const ResourceLimits& limits, LoadFor purpose);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_SET_SET_JOB_H_
