#ifndef SOLVENT_TRAINER_MODELS_TORCH_BACK_END_H_
#define SOLVENT_TRAINER_MODELS_TORCH_BACK_END_H_

#include <memory>

#include "trainer/models/network.h"

namespace solvent {

// Runs any network on LibTorch. `model` must be valid, and must outlive the result.
std::unique_ptr<NetworkBackEnd> MakeTorchBackEnd(const v1::StoredModel& model, Device device);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_TORCH_BACK_END_H_
