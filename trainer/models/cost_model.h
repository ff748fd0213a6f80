// What the rest of the trainer knows of a model that predicts costs.
#ifndef SOLVENT_TRAINER_MODELS_COST_MODEL_H_
#define SOLVENT_TRAINER_MODELS_COST_MODEL_H_

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/device.h"
#include "trainer/samples/dataset.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// The predicted costs of some cases, case by case.
struct Predictions {
  Doubles operator[](size_t index) const { return Doubles(costs).subspan(index * width, width); }

  size_t width = 0;
  std::vector<double> costs;
};

// Anything that predicts costs, be it a trained model or a baseline. Thread-safe.
class CostModel {
 public:
  virtual ~CostModel() = default;
  virtual Predictions Predict(const Dataset& data, std::span<const Case> cases) const = 0;
};

// A model that gradients can train. Its weights are one flat vector, which ParameterShapes divides
// into named parameters. A training loop holds several sets of them at once, so it passes them in.
class DifferentiableModel : public CostModel {
 public:
  struct Pass {
    Predictions predictions;
    // Turns a gradient that is laid out like the predictions into one over the weights. It may be
    // called once, and only while the model lives.
    std::function<DeviceVector(Doubles cost_gradient)> backward;
  };

  virtual Predictions PredictWith(const DeviceVector& weights, const Dataset& data,
                                  std::span<const Case> cases) const = 0;
  virtual Pass Forward(const DeviceVector& weights, const Dataset& data,
                       std::span<const Case> cases) const = 0;
};

// These build the model that `stored` describes, which must be valid and must outlive the result.
std::unique_ptr<CostModel> MakeCostModel(const v1::StoredModel& stored, Device device);
// A `start` takes the place of the forecasters of the model's average.
std::unique_ptr<DifferentiableModel> MakeDifferentiableModel(
    const v1::StoredModel& stored, Device device, std::shared_ptr<const CostModel> start = nullptr);
// Returns the part of a model that forecasts the costs, or null if it has none.
std::unique_ptr<CostModel> MakeForecastOf(const v1::StoredModel& stored, Device device);

// Returns the mean over all the costs that the cases' samples have.
double MeanSquaredError(const Dataset& data, std::span<const Case> cases,
                        const Predictions& predictions);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_COST_MODEL_H_
