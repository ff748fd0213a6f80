// A new model file or table may have an entry, such as a new store's demand, that the job's
// patterns call uncertain and that its model cannot predict. Neither the file's placeholder nor the
// sample's own outcome may then pass for a forecast.
#ifndef SOLVENT_TRAINER_SAMPLES_UNPREDICTED_ENTRIES_H_
#define SOLVENT_TRAINER_SAMPLES_UNPREDICTED_ENTRIES_H_

#include <span>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/raw_samples.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {

// Takes the task columns of such entries out of the samples, and refuses each sample whose program
// has one with no known value. It returns the first of those refusals, if there is one.
std::optional<Remark> RefuseUnpredictedEntries(const v1::Inputs& trained,
                                               std::span<const NamedProgram> programs,
                                               TableSamples& samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_UNPREDICTED_ENTRIES_H_
