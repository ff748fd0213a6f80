#ifndef SOLVENT_TRAINER_MODELS_MODEL_MIGRATION_H_
#define SOLVENT_TRAINER_MODELS_MODEL_MIGRATION_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "solvent/v1/stored_model.pb.h"

namespace solvent {

// Converts a model.pb of formats 1 to 3. The result is not yet validated.
absl::StatusOr<v1::StoredModel> ReadEarlierModel(std::string_view bytes);

// Gives a valid cost model the columns and variables that its schema lacks, so that no other code
// has to allow for their absence. Models of format 1 have no schema at all, and models of built-in
// problems or synthetic data have only a part of one.
void CompleteSchema(v1::Inputs& inputs);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_MODEL_MIGRATION_H_
