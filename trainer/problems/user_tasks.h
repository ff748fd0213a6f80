#ifndef SOLVENT_TRAINER_PROBLEMS_USER_TASKS_H_
#define SOLVENT_TRAINER_PROBLEMS_USER_TASKS_H_

#include <string>
#include <vector>

#include "trainer/problems/task_family.h"

namespace solvent {

struct NamedProgram {
  std::string name;
  v1::Milp milp;
};

// The variables of all the programs, sorted, so that no file's order affects the weights' order.
std::vector<std::string> AllVariableNames(const std::vector<NamedProgram>& programs);

// A variable that is named in the sorted `cost_names` takes that cost as its coefficient; the
// others keep their own.
TaskFamily FamilyOfPrograms(std::vector<NamedProgram> programs,
                            std::vector<std::string> cost_names);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_PROBLEMS_USER_TASKS_H_
