#ifndef SOLVENT_TRAINER_MODELS_TRANSFER_H_
#define SOLVENT_TRAINER_MODELS_TRANSFER_H_

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "ATen/core/Tensor.h"
#include "trainer/models/device.h"

namespace solvent {

using HostArray = std::variant<std::span<const float>, std::span<const std::int64_t>>;

// Makes a flat tensor of each array. To a GPU they all go in one copy, from pinned memory.
std::vector<at::Tensor> Upload(const std::vector<HostArray>& arrays, Device device);

// Returns a contiguous tensor on the CPU, by way of pinned memory if it was on a GPU.
at::Tensor Download(const at::Tensor& tensor);

// The tensor must be contiguous, and on the CPU.
inline std::span<const float> FloatsOf(const at::Tensor& tensor) {
  return {tensor.const_data_ptr<float>(), static_cast<size_t>(tensor.numel())};
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_TRANSFER_H_
