#ifndef SOLVENT_TRAINER_KINDS_COST_LOAD_PROBLEM_H_
#define SOLVENT_TRAINER_KINDS_COST_LOAD_PROBLEM_H_

#include "absl/status/statusor.h"
#include "solvent/v1/job_spec.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Checks the problem and the data that a spec names, fills in their defaults, and loads them. If
// the job starts from a model, `earlier` is that model, and the data gets its features. Otherwise
// it is null. A backtest is split for its first period. A job that `is_accepted` is not
// refused for what only looks wrong, since a stored job must go on under a later release's checks.
absl::StatusOr<ProblemData> LoadProblem(v1::JobSpec& spec, const v1::StoredModel* earlier,
                                        const FileReader& files, const ResourceLimits& limits,
                                        bool is_accepted = false);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_LOAD_PROBLEM_H_
