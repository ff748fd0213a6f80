#include "trainer/models/device.h"

#include <algorithm>
#include <exception>
#include <filesystem>
#include <iostream>
#include <utility>

#include "ATen/Context.h"
#include "ATen/Parallel.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/ones.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

// MKL may sum in another order at another alignment.
constexpr std::int64_t kAlignment = 64;

std::span<const std::byte> BytesOf(const HostArray& array) {
  return std::visit([](auto values) { return std::span<const std::byte>(std::as_bytes(values)); },
                    array);
}

at::Tensor CopyOnCpu(std::span<const float> values) {
  at::Tensor copy = at::empty({std::ssize(values)}, at::kFloat);
  std::ranges::copy(values, copy.mutable_data_ptr<float>());
  return copy;
}

}  // namespace

absl::Status TryGpu() {
  constexpr std::string_view kNeeds =
      "CUDA 13 needs driver 580 and a card of compute capability 7.5, or later ones";
  if (!at::Context::hasCUDART()) {
    return absl::NotFoundError(
        "this build can use no GPU; take the CUDA image, or ./run build-cuda");
  }
  try {
    if (!at::hasCUDA() || at::getNumGPUs() == 0) {
      // A driver that is too old for the runtime shows no card, but still has its device file.
      std::error_code ignored;
      if (!std::filesystem::exists("/dev/nvidiactl", ignored))
        return absl::NotFoundError("there is no GPU");
      return absl::FailedPreconditionError(absl::StrCat("the driver offers no GPU; ", kNeeds));
    }
    // A card that is too old is listed like any other, and fails at its first kernel.
    at::ones({2}, at::TensorOptions(at::kCUDA)).sum().item<float>();
    return absl::OkStatus();
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    return absl::FailedPreconditionError(absl::StrCat(
        "no GPU can run a kernel (", cause.substr(0, cause.find('\n')), "); ", kNeeds));
  }
}

absl::StatusOr<Device> ChooseDevice(std::string_view name,
                                    absl::FunctionRef<absl::Status()> try_gpu) {
  // Sums that are split among threads would depend on their number.
  at::set_num_threads(1);
  if (name == "cpu") return Device::kCpu;
  if (name != "auto" && name != "cuda") return BadInput("unknown device '", name, "'");
  const absl::Status gpu = try_gpu();
  if (gpu.ok()) return Device::kCuda;
  if (name == "cuda")
    return absl::FailedPreconditionError(absl::StrCat("--device cuda: ", gpu.message()));
  // The command line logs nothing, and its user needs this as much as a server's does.
  if (!absl::IsNotFound(gpu))
    std::cerr << "warning: using the CPU, since " << gpu.message() << '\n';
  return Device::kCpu;
}

std::vector<at::Tensor> Upload(const std::vector<HostArray>& arrays, Device device) {
  std::vector<std::int64_t> offsets = {0};
  for (const HostArray& array : arrays) {
    const std::int64_t blocks = std::ssize(BytesOf(array)) / kAlignment + 1;
    offsets.push_back(offsets.back() + blocks * kAlignment);
  }
  at::Tensor buffer = at::empty(
      {offsets.back()}, at::TensorOptions(at::kByte).pinned_memory(device == Device::kCuda));
  for (int i = 0; i < arrays.size(); ++i) {
    std::ranges::copy(BytesOf(arrays[i]), static_cast<std::byte*>(buffer.data_ptr()) + offsets[i]);
  }
  if (device == Device::kCuda) buffer = buffer.to(at::kCUDA, /*non_blocking=*/true);
  std::vector<at::Tensor> tensors;
  tensors.reserve(arrays.size());
  for (int i = 0; i < arrays.size(); ++i) {
    const bool is_float = std::holds_alternative<std::span<const float>>(arrays[i]);
    tensors.push_back(buffer.narrow(0, offsets[i], std::ssize(BytesOf(arrays[i])))
                          .view(is_float ? at::kFloat : at::kLong));
  }
  return tensors;
}

at::Tensor Download(const at::Tensor& tensor) {
  if (tensor.is_cpu()) return tensor.contiguous();
  return at::empty(tensor.sizes(), at::TensorOptions(tensor.dtype()).pinned_memory(true))
      .copy_(tensor.detach());
}

DeviceVector::DeviceVector(std::span<const float> values, Device device)
    : DeviceVector(device == Device::kCpu ? CopyOnCpu(values) : Upload({values}, device).front()) {}

DeviceVector::DeviceVector(at::Tensor tensor)
    : tensor_(std::make_shared<const at::Tensor>(std::move(tensor))) {}

std::vector<float> DeviceVector::ToHost() const {
  const at::Tensor host = Download(*tensor_);
  const std::span<const float> values = FloatsOf(host);
  return {values.begin(), values.end()};
}

}  // namespace solvent
