#ifndef SOLVENT_TRAINER_MODELS_POLICIES_DESCRIPTION_H_
#define SOLVENT_TRAINER_MODELS_POLICIES_DESCRIPTION_H_

#include <string>

#include "solvent/v1/stored_model.pb.h"

namespace solvent {

// Says how a model allows for uncertainty. It is empty if the model has neither uncertain task
// entries nor scenarios.
std::string DescribeUncertainty(const v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_POLICIES_DESCRIPTION_H_
