#ifndef SOLVENT_TRAINER_MODELS_ADAM_H_
#define SOLVENT_TRAINER_MODELS_ADAM_H_

#include <cstdint>

#include "trainer/models/device.h"

namespace solvent {

// Adam with PyTorch's default constants, over all the parameters as one vector. That takes a
// handful of tensor operations a step, however many layers there are.
struct Adam {
  // `step` counts from 1, and `rate_factor` scales the rates for this step.
  DeviceVector Update(const DeviceVector& weights, const DeviceVector& gradient, std::int64_t step,
                      double rate_factor);

  // Each parameter's learning rate.
  DeviceVector rates;
  DeviceVector first_moment;
  DeviceVector second_moment;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_ADAM_H_
