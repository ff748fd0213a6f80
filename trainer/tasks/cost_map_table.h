#ifndef SOLVENT_TRAINER_TASKS_COST_MAP_TABLE_H_
#define SOLVENT_TRAINER_TASKS_COST_MAP_TABLE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "trainer/files/tables/table.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {

// Replaces the variables' terms by those of a table with the columns `variable`, `cost` and
// `multiplier`. Costs that the pricing lacks are added to it, in order of name.
absl::Status ReadCostMap(TableFile file, std::int64_t max_values, Pricing& pricing,
                         bool skip_unknown_variables = false);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_COST_MAP_TABLE_H_
