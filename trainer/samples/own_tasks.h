#ifndef SOLVENT_TRAINER_SAMPLES_OWN_TASKS_H_
#define SOLVENT_TRAINER_SAMPLES_OWN_TASKS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/table_dataset.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// Gives each sample its own task if the table names model files, sets entries or has series of
// costs that start or end, and otherwise returns no tasks. Samples whose tasks are equal share one.
// It adds to the samples' notes and remarks, and to their schema's `full_task_columns`.
absl::StatusOr<SampleTasks> MakeOwnTasks(std::int64_t max_values,
                                         const std::vector<NamedTask>& listed,
                                         TableSamples& samples);

// Warns of features that are named after a row, and of decisions that their task does not allow.
void WarnOfSurprises(const TaskPtr& base, const SampleTasks& own, TableSamples& samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_OWN_TASKS_H_
