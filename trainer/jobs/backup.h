#ifndef SOLVENT_TRAINER_JOBS_BACKUP_H_
#define SOLVENT_TRAINER_JOBS_BACKUP_H_

#include "absl/status/statusor.h"
#include "common/files.h"

namespace solvent {

// Copies a state folder, which a trainer may be using, to a new or empty one, and returns the
// number of jobs. The copy has the jobs as they stood at one moment, with every file that they
// need. Its jobs.db comes last, so a copy without one is incomplete. Stored optima are left out.
absl::StatusOr<int> BackUpState(const Path& state, const Path& destination);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_BACKUP_H_
