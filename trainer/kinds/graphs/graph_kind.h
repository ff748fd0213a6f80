#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_KIND_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_KIND_H_

#include <memory>
#include <utility>

#include "trainer/kinds/graphs/graph_job.h"
#include "trainer/kinds/resolved_job.h"

namespace solvent {

std::unique_ptr<ResolvedJob> AsResolvedJob(GraphJob job);

// Makes a row of the table of job kinds from a function that loads a GraphJob.
template <auto Load>
absl::StatusOr<std::unique_ptr<ResolvedJob>> ResolveGraphKind(v1::JobSpec spec,
                                                              const FileReader& files,
                                                              const ResourceLimits& limits,
                                                              LoadFor purpose) {
  SOLVENT_ASSIGN_OR_RETURN(GraphJob job, Load(std::move(spec), files, limits, purpose));
  return AsResolvedJob(std::move(job));
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_KIND_H_
