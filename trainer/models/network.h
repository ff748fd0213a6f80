#ifndef SOLVENT_TRAINER_MODELS_NETWORK_H_
#define SOLVENT_TRAINER_MODELS_NETWORK_H_

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "trainer/models/cost_model.h"

namespace solvent {

// What a network sees of some cases, beside their tasks.
struct NetworkInputs {
  // Standardized, row by row.
  std::vector<float> features;
  // If a shared head skips the costs that samples lack, this has each row's place among all the
  // cases' costs. It is otherwise empty, and every cost has its row.
  std::vector<std::int64_t> places;
  // The forecast that the network corrects, over the output scales, for each case and cost. The
  // task's gain acts on it. It is empty if there is no such forecast, or no such gain.
  std::vector<float> starts;
};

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
  virtual Pass Run(const DeviceVector& weights, NetworkInputs inputs, std::span<const Case> cases,
                   bool differentiable) const = 0;
};

// Linear or two-layer heads, with or without a GNN over the task. It standardizes the features for
// its back end, and turns the back end's outputs into costs, or into a correction to a forecast.
class Network : public DifferentiableModel {
 public:
  // `model` must be valid, and must outlive this. `start` is the forecast that it corrects, or
  // null.
  Network(const v1::StoredModel& model, Device device,
          std::shared_ptr<const CostModel> start = nullptr);

  Predictions Predict(const Dataset& data, std::span<const Case> cases) const override {
    return PredictWith(stored_weights_, data, cases);
  }
  Predictions PredictWith(const DeviceVector& weights, const Dataset& data,
                          std::span<const Case> cases) const override;
  Pass Forward(const DeviceVector& weights, const Dataset& data,
               std::span<const Case> cases) const override;

 private:
  NetworkInputs InputsFor(const Dataset& data, std::span<const Case> cases, Doubles start) const;
  Predictions Rescale(std::span<const float> outputs, Doubles start) const;

  const v1::StoredModel& model_;
  const std::shared_ptr<const CostModel> start_;
  // What each output is multiplied by.
  std::vector<double> scales_;
  const DeviceVector stored_weights_;
  const std::unique_ptr<const NetworkBackEnd> back_end_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_NETWORK_H_
