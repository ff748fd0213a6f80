#ifndef SOLVENT_TRAINER_TASKS_CARRY_DRIVERS_H_
#define SOLVENT_TRAINER_TASKS_CARRY_DRIVERS_H_

#include <vector>

#include "trainer/tasks/carry/carried.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// Returns, for each amount, the task's costs that are nearest to its entry: a product's demand for
// its stock, or an asset's return for its holding. They are uncertain entries if the task has any.
// A short row ties its variables more closely than one that all of them share. `stages` may be
// null.
std::vector<std::vector<int>> DriversOf(Carried carried, const v1::Task& task,
                                        const Stages* stages);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_CARRY_DRIVERS_H_
