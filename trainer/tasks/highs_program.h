#ifndef SOLVENT_TRAINER_TASKS_HIGHS_PROGRAM_H_
#define SOLVENT_TRAINER_TASKS_HIGHS_PROGRAM_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "solvent/v1/task.pb.h"

class Highs;

namespace solvent {

// Gives HiGHS a program's rows and bounds, with no objective and no integers, to be solved quietly
// on the calling thread.
void PassConstraints(const v1::Milp& milp, Highs& highs);

// Whether HiGHS has found that a program with no objective has no feasible point.
bool FoundInfeasible(const Highs& highs);

// Runs HiGHS, and returns what `read` makes of the result, or nothing if the deadline comes first.
// A search may overrun HiGHS's own limit for ever, so both happen in a child process, and `highs`
// stays as it was.
std::optional<int> RunUntil(absl::Time deadline, Highs& highs,
                            absl::FunctionRef<std::optional<int>()> read);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_HIGHS_PROGRAM_H_
