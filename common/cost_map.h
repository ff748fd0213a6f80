// Moving between a task's costs and its objective. All expect a valid task.
#ifndef SOLVENT_COMMON_COST_MAP_H_
#define SOLVENT_COMMON_COST_MAP_H_

#include <vector>

#include "common/milp.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

// known + M * costs.
std::vector<double> ObjectiveFor(const v1::Task& task, Doubles costs);

// The same, with the costs first raised to the task's floor.
std::vector<double> DecisionObjectiveFor(const v1::Task& task, Doubles predicted_costs);

// M' * per_variable: turns a gradient over the objective into one over the costs.
std::vector<double> PullBack(const v1::Task& task, Doubles per_variable);

}  // namespace solvent

#endif  // SOLVENT_COMMON_COST_MAP_H_
