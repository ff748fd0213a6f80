#ifndef SOLVENT_TRAINER_KINDS_COST_COST_KIND_H_
#define SOLVENT_TRAINER_KINDS_COST_COST_KIND_H_

#include <memory>

#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

// The row of cost prediction in the table of job kinds.
absl::StatusOr<std::unique_ptr<ResolvedJob>> ResolveCostKind(v1::JobSpec spec,
                                                             const FileReader& files,
                                                             const ResourceLimits& limits,
                                                             LoadFor purpose);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_COST_KIND_H_
