#ifndef SOLVENT_TRAINER_TASKS_HIGHS_PROGRAM_H_
#define SOLVENT_TRAINER_TASKS_HIGHS_PROGRAM_H_

#include "solvent/v1/task.pb.h"

class Highs;

namespace solvent {

// Gives HiGHS a program's rows and bounds, with no objective and no integers, to be solved quietly
// on the calling thread.
void PassConstraints(const v1::Milp& milp, Highs& highs);

// Whether HiGHS has found that a program with no objective has no feasible point.
bool FoundInfeasible(const Highs& highs);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_HIGHS_PROGRAM_H_
