// What a stored model says about the files that it was trained on. Each function checks it, since
// the model may be a client's.
#ifndef SOLVENT_TRAINER_TRAINING_STORED_INPUTS_H_
#define SOLVENT_TRAINER_TRAINING_STORED_INPUTS_H_

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/data/user_tasks.h"

namespace solvent {

// The columns, fills and options. A model with no schema has a numeric column for each feature.
absl::StatusOr<v1::TableSchema> ColumnsOf(const v1::StoredModel& model);

// Over the model's costs.
absl::StatusOr<Pricing> PricingOf(const v1::StoredModel& model);

// What the model's job chose. Jobs of the first release had no choice, and replaced.
v1::KnownCosts KnownCostsOf(const v1::StoredModel& model);

// The model's base task, over the variables of its pricing.
absl::StatusOr<NamedProgram> BaseProgramOf(const v1::StoredModel& model, const Pricing& pricing);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_STORED_INPUTS_H_
