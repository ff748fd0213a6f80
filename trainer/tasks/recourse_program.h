// What becomes of a decision once the uncertain entries are known.
#ifndef SOLVENT_TRAINER_TASKS_RECOURSE_PROGRAM_H_
#define SOLVENT_TRAINER_TASKS_RECOURSE_PROGRAM_H_

#include <optional>
#include <vector>

#include "trainer/tasks/stages.h"

namespace solvent {

// Returns the first committed variable that is outside its bounds, if any is.
std::optional<int> BrokenBound(const v1::Milp& milp, const Stages& stages, Doubles decision);

// Returns the first uncertain row that has no recourse variable, and that the commitments break.
std::optional<int> BrokenRow(const v1::Milp& milp, const Stages& stages, Doubles decision);

// Returns what is left to decide once a decision's commitments are fixed: a program over the
// recourse variables, of which there must be some, with the rows that they are in.
Program RecourseProgram(const Program& whole, const Stages& stages, Doubles decision);
// The task's row for each row of that program.
std::vector<int> RecourseRows(const v1::Milp& milp, const Stages& stages);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_RECOURSE_PROGRAM_H_
