#ifndef SOLVENT_TRAINER_TASKS_CONFLICT_H_
#define SOLVENT_TRAINER_TASKS_CONFLICT_H_

#include <string>

#include "trainer/tasks/stages.h"

namespace solvent {

// Names what makes a program infeasible, as "row 'demand'" or "the bounds of 'x'", or says "its
// constraints" if a few seconds' search does not tell. It blames an uncertain row where it can.
// `named` has the program's rows and variables, with their names. If `decision` is not empty, its
// commitments are fixed.
std::string NameConflict(const v1::Milp& milp, const v1::Milp& named, const Stages& stages,
                         Doubles decision = {});

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_CONFLICT_H_
