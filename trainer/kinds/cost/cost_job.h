#ifndef SOLVENT_TRAINER_KINDS_COST_COST_JOB_H_
#define SOLVENT_TRAINER_KINDS_COST_COST_JOB_H_

#include <memory>
#include <optional>

#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"
#include "trainer/kinds/cost/settings.h"

namespace solvent {

// A job that trains a cost model, ready to plan or run.
struct CostJob {
  // The spec has every default filled in. It is kept to be stored, and is not read for settings.
  v1::JobSpec spec;
  ProblemData problem;
  // The model that the job starts from, or null.
  std::shared_ptr<const v1::StoredModel> earlier;
  CostSettings settings;
  // The tasks and samples of `evaluation.larger_knapsack`.
  std::optional<ProblemData> larger;
};

// Loads the spec's files as LoadProblem does, and then resolves it.
absl::StatusOr<CostJob> LoadCostJob(v1::JobSpec spec, const FileReader& files,
                                    const ResourceLimits& limits, bool is_accepted = false);

// Fills in and checks the rest of a spec whose problem is loaded, and refuses a job that is too
// large.
absl::StatusOr<CostJob> ResolveCostJob(v1::JobSpec spec, ProblemData problem,
                                       std::shared_ptr<const v1::StoredModel> earlier,
                                       const ResourceLimits& limits);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_COST_JOB_H_
