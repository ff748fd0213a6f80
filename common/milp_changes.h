// A program as its differences from another. A job's tasks mostly share all but a few numbers.
#ifndef SOLVENT_COMMON_MILP_CHANGES_H_
#define SOLVENT_COMMON_MILP_CHANGES_H_

#include "solvent/v1/solver_service.pb.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

// Fills the empty `changes` with what turns `from` into `to`. Returns false if they differ in more
// than their numbers, or in so many that `to` is better sent whole.
bool FindChanges(const v1::Milp& from, const v1::Milp& to, v1::MilpChanges& changes);

// Returns false, with `milp` in some state between, if the changes do not fit it.
bool ApplyChanges(const v1::MilpChanges& changes, v1::Milp& milp);

}  // namespace solvent

#endif  // SOLVENT_COMMON_MILP_CHANGES_H_
