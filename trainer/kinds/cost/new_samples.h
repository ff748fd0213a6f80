#ifndef SOLVENT_TRAINER_KINDS_COST_NEW_SAMPLES_H_
#define SOLVENT_TRAINER_KINDS_COST_NEW_SAMPLES_H_

#include "absl/status/statusor.h"
#include "solvent/v1/history.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/files/file_reader.h"
#include "trainer/files/resource_limits.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Loads samples for a stored model, with its preprocessing. All of them are in `data.test`, in the
// file's order. If the model has one head for all costs and features for each, the costs are those
// of the table, which WithCosts fits the model to. Otherwise they are the model's. Without
// `with_costs` the table needs none, and all of `data.costs` are zero.
absl::StatusOr<ProblemData> LoadNewSamples(const v1::StoredModel& model,
                                           const v1::NewSamples& request, bool with_costs,
                                           const FileReader& files, const ResourceLimits& limits);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_NEW_SAMPLES_H_
