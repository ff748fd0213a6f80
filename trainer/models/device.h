// Where tensors live. This header, like cost_model.h and adam.h, keeps LibTorch from its includers.
#ifndef SOLVENT_TRAINER_MODELS_DEVICE_H_
#define SOLVENT_TRAINER_MODELS_DEVICE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace at {
class Tensor;
}

namespace solvent {

enum class Device : std::uint8_t { kCpu, kCuda };

// Runs one kernel on the GPU. It returns NotFound if there is none, and FailedPrecondition if the
// kernel cannot run.
absl::Status TryGpu();

// "auto" takes a GPU that works, and warns of one that does not; "cuda" without one is an error.
absl::StatusOr<Device> ChooseDevice(std::string_view name,
                                    absl::FunctionRef<absl::Status()> try_gpu = TryGpu);
inline std::string_view DeviceName(Device device) {
  return device == Device::kCuda ? "cuda" : "cpu";
}

// A flat vector of floats on a device. Copies share it, and it never changes, so an old set of
// weights stays valid for as long as a step in flight needs it.
class DeviceVector {
 public:
  DeviceVector(std::span<const float> values, Device device);
  explicit DeviceVector(at::Tensor tensor);

  std::vector<float> ToHost() const;
  const at::Tensor& tensor() const { return *tensor_; }

 private:
  std::shared_ptr<const at::Tensor> tensor_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_DEVICE_H_
