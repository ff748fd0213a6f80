#ifndef SOLVENT_TRAINER_TASKS_BUILT_IN_TASK_FAMILY_H_
#define SOLVENT_TRAINER_TASKS_BUILT_IN_TASK_FAMILY_H_

#include <string>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// A built-in problem: a base task and a distribution of tasks, all over the same costs.
struct TaskFamily {
  TaskSourcePtr Tasks() const {
    std::vector<NamedTask> listed = {{"the base task", base}};
    if (generate == nullptr) return ListedTasks(std::move(listed));
    return DrawnTasks(std::move(listed), generate, "a sampled task");
  }

  TaskPtr base;
  // This is null if the base task is the only one.
  TaskGenerator generate;
  std::vector<std::string> cost_names;
  // Synthetic data multiplies each cost by its scale. With no scales, it leaves them as they are.
  std::vector<double> synthetic_scales;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_BUILT_IN_TASK_FAMILY_H_
