#ifndef SOLVENT_TRAINER_MODELS_MODEL_MIGRATION_H_
#define SOLVENT_TRAINER_MODELS_MODEL_MIGRATION_H_

#include "solvent/v1/stored_model.pb.h"

namespace solvent {

// Gives a valid cost model the columns and variables that its schema lacks, so that no other code
// has to allow for their absence. Models of format 1 have no schema at all, and models of built-in
// problems or synthetic data have only a part of one.
void CompleteSchema(v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_MODEL_MIGRATION_H_
