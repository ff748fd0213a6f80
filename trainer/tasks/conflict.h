// Names, for a user, the rows and bounds that leave a program or a decision infeasible.
#ifndef SOLVENT_TRAINER_TASKS_CONFLICT_H_
#define SOLVENT_TRAINER_TASKS_CONFLICT_H_

#include <string>
#include <string_view>

#include "trainer/tasks/stages.h"

namespace solvent {

// Stands for a conflict that a few seconds' search does not find.
inline constexpr std::string_view kUnnamedConflict = "its constraints";

// Lists what no point keeps to, as in "row 'start' (rhs:start is 1.4) and the lower bound 1.5 of
// 'charge'". `file` is the program that this one was made from, with its names. The rows whose
// numbers differ from the file's come first.
std::string DescribeConflict(const v1::Milp& milp, const v1::Milp& file);

// Names what a decision's commitments break, whatever the recourse, as "row 'demand'" or "the
// bounds of 'x'". It blames an uncertain row where it can.
std::string NameBreach(const v1::Milp& milp, const v1::Milp& file, const Stages& stages,
                       Doubles decision);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_CONFLICT_H_
