#ifndef SOLVENT_TRAINER_KINDS_COST_NEW_SAMPLES_H_
#define SOLVENT_TRAINER_KINDS_COST_NEW_SAMPLES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "solvent/v1/history.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Only scoring needs true costs. To explain decisions, the user's forecast is read if it is there.
enum class SampleUse : std::uint8_t { kScoring, kDeciding, kExplaining };

// Loads samples for a stored model, with its preprocessing. They are in `data.test`, in the file's
// order, but for any that serve only as history for the model's lags. If the model has one head for
// all costs and features for each, the costs are those of the table, which WithCosts fits the model
// to. Otherwise they are the model's. Unless they are for scoring, all of `data.costs` are zero.
absl::StatusOr<ProblemData> LoadNewSamples(const v1::StoredModel& model,
                                           const v1::NewSamples& request, SampleUse use,
                                           const FileReader& files, const ResourceLimits& limits);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_NEW_SAMPLES_H_
