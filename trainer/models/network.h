#ifndef SOLVENT_TRAINER_MODELS_NETWORK_H_
#define SOLVENT_TRAINER_MODELS_NETWORK_H_

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "trainer/models/cost_model.h"

namespace solvent {

// Computes a network's raw outputs from standardized features. There is one back end on LibTorch
// for every network, and one of plain loops for the smallest.
class NetworkBackEnd {
 public:
  struct Pass {
    // There is one output for each case and cost.
    std::vector<float> outputs;
    // Turns a gradient over the outputs into one over the weights.
    std::function<DeviceVector(std::span<const float>)> backward;
  };

  virtual ~NetworkBackEnd() = default;
  // The pass's `backward` may be called only if `differentiable` is true.
  virtual Pass Run(const DeviceVector& weights, std::vector<float> features,
                   std::span<const Case> cases, bool differentiable) const = 0;
};

// Linear or two-layer heads, with or without a GNN over the task. It standardizes the features for
// its back end, and turns the back end's outputs into costs.
class Network : public DifferentiableModel {
 public:
  // `model` must be valid, and must outlive this.
  Network(const v1::StoredModel& model, Device device);

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    return PredictWith(stored_weights_, data, cases);
  }
  Predictions PredictWith(const DeviceVector& weights, const Dataset& data,
                          std::span<const Case> cases) const override;
  Pass Forward(const DeviceVector& weights, const Dataset& data,
               std::span<const Case> cases) const override;

 private:
  std::vector<float> Standardize(const Dataset& data, std::span<const Case> cases) const;
  Predictions Rescale(std::span<const float> outputs) const;

  const v1::StoredModel& model_;
  const DeviceVector stored_weights_;
  const std::unique_ptr<const NetworkBackEnd> back_end_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_NETWORK_H_
