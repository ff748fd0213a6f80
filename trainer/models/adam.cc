#include "trainer/models/adam.h"

#include <cmath>
#include <span>
#include <vector>

#include "ATen/TensorOperators.h"
#include "ATen/core/Tensor.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

constexpr double kFirstDecay = 0.9;
constexpr double kSecondDecay = 0.999;
constexpr double kEpsilon = 1e-8;
// Up to here, one plain loop beats the dispatch of several tensor operations.
constexpr std::int64_t kMostPlainParameters = 8192;

// A weight moves by step * rate * first moment / (root of second moment + epsilon).
struct Factors {
  float step;
  float epsilon;
};

DeviceVector UpdatePlainly(const DeviceVector& weights, const DeviceVector& gradient,
                           Factors factors, Adam& adam) {
  const std::span<const float> slopes = FloatsOf(gradient.tensor());
  const std::span<const float> rates = FloatsOf(adam.rates.tensor());
  std::vector<float> first = adam.first_moment.ToHost();
  std::vector<float> second = adam.second_moment.ToHost();
  std::vector<float> moved = weights.ToHost();
  for (size_t i = 0; i < moved.size(); ++i) {
    first[i] += static_cast<float>(1 - kFirstDecay) * (slopes[i] - first[i]);
    second[i] += static_cast<float>(1 - kSecondDecay) * (slopes[i] * slopes[i] - second[i]);
    moved[i] += factors.step * (first[i] * rates[i]) / (std::sqrt(second[i]) + factors.epsilon);
  }
  adam.first_moment = DeviceVector(first, Device::kCpu);
  adam.second_moment = DeviceVector(second, Device::kCpu);
  return {moved, Device::kCpu};
}

}  // namespace

DeviceVector Adam::Update(const DeviceVector& weights, const DeviceVector& gradient,
                          std::int64_t step, double rate_factor) {
  const double first_bias = 1 - std::pow(kFirstDecay, step);
  const double second_bias = std::sqrt(1 - std::pow(kSecondDecay, step));
  const Factors factors{.step = static_cast<float>(-rate_factor * second_bias / first_bias),
                        .epsilon = static_cast<float>(kEpsilon * second_bias)};
  const at::Tensor& slope = gradient.tensor();
  if (slope.is_cpu() && slope.numel() <= kMostPlainParameters)
    return UpdatePlainly(weights, gradient, factors, *this);
  first_moment = DeviceVector(first_moment.tensor().lerp(slope, 1 - kFirstDecay));
  second_moment = DeviceVector(second_moment.tensor().lerp(slope * slope, 1 - kSecondDecay));
  const at::Tensor spread = second_moment.tensor().sqrt().add_(factors.epsilon);
  return DeviceVector(
      weights.tensor().addcdiv(first_moment.tensor() * rates.tensor(), spread, factors.step));
}

}  // namespace solvent
