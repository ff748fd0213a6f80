#ifndef SOLVENT_TRAINER_TASKS_TASK_VARIATION_H_
#define SOLVENT_TRAINER_TASKS_TASK_VARIATION_H_

#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/history.pb.h"
#include "trainer/files/diagnostics.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// Checks a variation, and returns the source that draws tasks from it: around the samples' own
// tasks or, if `own` is empty, around the listed ones. An empty variation draws nothing.
absl::StatusOr<TaskSourcePtr> VariedTasks(const v1::TaskVariation& variation,
                                          std::vector<NamedTask> listed, SampleTasks own,
                                          Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_TASK_VARIATION_H_
