// What a stored model says about the files that it was trained on. Each function checks it, since
// the model may be a client's. The model comes from ParseStoredModel, so its schema is complete.
#ifndef SOLVENT_TRAINER_KINDS_COST_STORED_INPUTS_H_
#define SOLVENT_TRAINER_KINDS_COST_STORED_INPUTS_H_

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/tasks/user_tasks.h"

namespace solvent {

// Returns the part of the schema that reads a table: its columns, fills and options.
absl::StatusOr<v1::TableSchema> ColumnsOf(const v1::Inputs& inputs);

// Returns the model's variables, and how its costs price them.
absl::StatusOr<Pricing> PricingOf(const v1::Inputs& inputs);

// Returns what the model's job did with known costs. Jobs of the first release always replaced
// them.
v1::KnownCosts KnownCostsOf(const v1::StoredModel& model);

// Returns the model's base task, over the variables of its pricing.
absl::StatusOr<NamedProgram> BaseProgramOf(const v1::Inputs& inputs, const Pricing& pricing);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_STORED_INPUTS_H_
