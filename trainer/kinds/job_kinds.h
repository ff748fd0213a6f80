// The table of the kinds of job.
#ifndef SOLVENT_TRAINER_KINDS_JOB_KINDS_H_
#define SOLVENT_TRAINER_KINDS_JOB_KINDS_H_

#include <memory>

#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"
#include "trainer/kinds/graphs/graph_objective.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

// Checks a spec of any kind, fills in its defaults and reads its files. A backtest reads them again
// as it runs, so `files` must outlive the result.
absl::StatusOr<std::unique_ptr<ResolvedJob>> ResolveJob(v1::JobSpec spec, const FileReader& files,
                                                        const ResourceLimits& limits,
                                                        LoadFor purpose);

// Returns what a model of values or sets was trained for, from the spec that it holds.
std::unique_ptr<const GraphObjective> GraphObjectiveOf(const v1::JobSpec& spec);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_JOB_KINDS_H_
