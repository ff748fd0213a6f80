// The columns that made each training sample's task. A model remembers them, since new samples
// without them would be decided on the stale numbers of its base task.
#ifndef SOLVENT_TRAINER_SAMPLES_TASK_COLUMNS_H_
#define SOLVENT_TRAINER_SAMPLES_TASK_COLUMNS_H_

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/history.pb.h"
#include "solvent/v1/task.pb.h"
#include "trainer/samples/table_dataset.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {

// Returns where a column's entry is, or nothing if the program lacks it.
std::vector<Place> PlacesOfColumn(const EntryFinder& finder, std::string_view column);

// Returns all the columns that set entries: those known in advance, and then the uncertain ones.
std::vector<EntryColumn> AllTaskColumns(const TableSamples& samples);

// Records the columns that are known in advance in the samples' schema. `model_files` is how many
// files the job has.
void RecordTaskColumns(int model_files, TableSamples& samples);

// Refuses samples that are to be decided on a model's own `base` task, and lack one of its columns.
absl::Status CheckTaskColumns(const v1::TableSchema& trained, const v1::Milp& base,
                              const TableSamples& samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TASK_COLUMNS_H_
