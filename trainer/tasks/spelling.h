#ifndef SOLVENT_TRAINER_TASKS_SPELLING_H_
#define SOLVENT_TRAINER_TASKS_SPELLING_H_

#include <span>
#include <string>

#include "trainer/tasks/user_tasks.h"

namespace solvent {

// Spells the variables that the user has not named. If the user writes x[plant1,week3] where the
// files do not, Pyomo's y(plant1_week3) and PuLP's y_plant1_week3 become y[plant1,week3]; otherwise
// names stay as they are. `examples` are more names that the user wrote.
void SpellTheRest(std::span<const std::string> examples, Pricing& pricing);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_SPELLING_H_
