#include "trainer/models/adam.h"

#include <cmath>

#include "ATen/TensorOperators.h"
#include "ATen/core/Tensor.h"

namespace solvent {
namespace {

constexpr double kFirstDecay = 0.9;
constexpr double kSecondDecay = 0.999;
constexpr double kEpsilon = 1e-8;

}  // namespace

DeviceVector Adam::Update(const DeviceVector& weights, const DeviceVector& gradient,
                          std::int64_t step, double rate_factor) {
  const double first_bias = 1 - std::pow(kFirstDecay, step);
  const double second_bias = std::sqrt(1 - std::pow(kSecondDecay, step));
  const at::Tensor& slope = gradient.tensor();
  first_moment = DeviceVector(first_moment.tensor().lerp(slope, 1 - kFirstDecay));
  second_moment = DeviceVector(second_moment.tensor().lerp(slope * slope, 1 - kSecondDecay));
  const at::Tensor spread = second_moment.tensor().sqrt().add_(kEpsilon * second_bias);
  return DeviceVector(weights.tensor().addcdiv(first_moment.tensor() * rates.tensor(), spread,
                                               -rate_factor * second_bias / first_bias));
}

}  // namespace solvent
