#ifndef SOLVENT_TRAINER_KINDS_VALUE_VALUE_JOB_H_
#define SOLVENT_TRAINER_KINDS_VALUE_VALUE_JOB_H_

#include "trainer/kinds/graphs/graph_job.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

// Checks a job on optimal values, fills in its defaults, and reads or draws its graphs.
absl::StatusOr<GraphJob> LoadValueJob(v1::JobSpec spec, const FileReader& files,
                                      const ResourceLimits& limits, LoadFor purpose);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_VALUE_VALUE_JOB_H_
