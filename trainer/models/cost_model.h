// What the rest of the trainer knows of a model that predicts costs.
#ifndef SOLVENT_TRAINER_MODELS_COST_MODEL_H_
#define SOLVENT_TRAINER_MODELS_COST_MODEL_H_

#include <functional>
#include <memory>
#include <span>
#include <vector>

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

// What decisions allow for: equally likely scenarios of some cases' costs.
struct Outlook {
  static Outlook Certain(Predictions predictions);

  bool is_certain() const { return scenarios.size() == 1; }
  // Returns a case's costs in each scenario.
  std::vector<Doubles> Of(size_t index) const;

  // At least one.
  std::vector<Predictions> scenarios;
};

// Anything that says what each case's program is to be solved under. Thread-safe.
class Policy {
 public:
  virtual ~Policy() = default;
  virtual Outlook Foresee(const Dataset& data, std::span<const Case> cases) const = 0;
};

// Anything that predicts costs, be it a trained model or a baseline. As a policy, it takes its
// predictions as certain.
class CostModel : public Policy {
 public:
  virtual Predictions Predict(const Dataset& data, std::span<const Case> cases) const = 0;
  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const final {
    return Outlook::Certain(Predict(data, cases));
  }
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

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_COST_MODEL_H_
