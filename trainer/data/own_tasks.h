#ifndef SOLVENT_TRAINER_DATA_OWN_TASKS_H_
#define SOLVENT_TRAINER_DATA_OWN_TASKS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "trainer/data/table_dataset.h"
#include "trainer/problems/task_family.h"

namespace solvent {

// Gives each sample its own task, if the table names models or sets entries. Samples whose tasks
// are equal share one. Adds to the samples' notes.
absl::Status MakeOwnTasks(std::int64_t max_values, TableSamples& samples, TaskFamily& family);

// Warns of features that are named after a row, and of decisions that their task does not allow.
void WarnOfSurprises(const TaskFamily& family, TableSamples& samples);

// A copy that is quick to copy again.
v1::Task WithoutNames(v1::Task task);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_OWN_TASKS_H_
