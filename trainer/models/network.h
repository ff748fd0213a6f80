#ifndef SOLVENT_TRAINER_MODELS_NETWORK_H_
#define SOLVENT_TRAINER_MODELS_NETWORK_H_

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/shared_task.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/data/dataset.h"
#include "trainer/models/device.h"
#include "trainer/models/plain_heads.h"
#include "trainer/models/stored_model.h"

namespace solvent {

// A sample of the data, to be decided on a task.
struct Case {
  int sample = 0;
  TaskPtr task;
};

// The predicted costs of some cases.
struct Predictions {
  Doubles operator[](size_t index) const { return Doubles(costs).subspan(index * width, width); }

  size_t width = 0;
  std::vector<double> costs;
};

// A model's architecture and preprocessing, as a function of weights that the caller holds.
class Network {
 public:
  struct Tape;
  // A forward pass that can be differentiated once.
  struct Pass {
    Predictions predictions;
    std::shared_ptr<Tape> tape;
  };

  // `model` is valid, and outlives this. Its parameters are not read.
  Network(const v1::StoredModel& model, Device device);

  Predictions Predict(const DeviceVector& weights, const Dataset& data,
                      std::span<const Case> cases) const;
  Pass Forward(const DeviceVector& weights, const Dataset& data, std::span<const Case> cases) const;
  // From a gradient laid out like the pass's predictions to one over its weights.
  DeviceVector Backward(const Pass& pass, Doubles cost_gradient) const;

 private:
  Pass Run(const at::Tensor& weights, const Dataset& data, std::span<const Case> cases) const;
  at::Tensor Outputs(std::span<const Case> cases, Tape& tape) const;
  std::vector<float> Standardize(const Dataset& data, std::span<const Case> cases) const;
  Predictions Rescale(std::span<const float> outputs) const;

  const v1::StoredModel& model_;
  const Device device_;
  // Set where they are the whole network.
  std::optional<PlainHeads> plain_heads_;
  // The heads' parameters, and then all the GNN's as one.
  std::vector<ParameterShape> shapes_;
  std::vector<ParameterShape> gnn_shapes_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_NETWORK_H_
