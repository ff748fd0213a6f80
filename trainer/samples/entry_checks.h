// Whether a table's task columns mean the same as the numbers that they replace. A modelling tool
// may export `demand - order <= short` as `-order - short <= -demand`, or move a constant into the
// right-hand side. The job would then train on other tasks than the user's, and test well on them.
#ifndef SOLVENT_TRAINER_SAMPLES_ENTRY_CHECKS_H_
#define SOLVENT_TRAINER_SAMPLES_ENTRY_CHECKS_H_

#include <span>

#include "absl/status/status.h"
#include "trainer/samples/raw_samples.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// Refuses a column whose signs oppose its model file's number, unless the job `is_accepted`
// already, and warns of one whose range leaves that number out. It passes over the columns that the
// samples' options trust.
absl::Status CheckEntriesAgainstFiles(std::span<const NamedTask> files, bool is_accepted,
                                      TableSamples& samples);

// Refuses a pattern of `trusted_columns` that fits none of the samples' task columns.
absl::Status CheckTrustedPatterns(const v1::TableOptions& options, const TableSamples& samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_ENTRY_CHECKS_H_
