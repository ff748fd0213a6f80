#ifndef SOLVENT_TRAINER_TASKS_FEASIBILITY_H_
#define SOLVENT_TRAINER_TASKS_FEASIBILITY_H_

#include "solvent/v1/task.pb.h"

namespace solvent {

// Whether no point keeps to a program's rows and bounds, even if it may be fractional. It runs on
// the calling thread, and depends on the program alone.
bool RelaxationIsInfeasible(const v1::Milp& milp);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_FEASIBILITY_H_
