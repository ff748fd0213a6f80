// What the rest of the trainer knows of a model that predicts costs.
#ifndef SOLVENT_TRAINER_MODELS_COST_MODEL_H_
#define SOLVENT_TRAINER_MODELS_COST_MODEL_H_

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "trainer/models/device.h"
#include "trainer/samples/dataset.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// The predicted costs of some cases, case by case.
struct Predictions {
  Doubles operator[](size_t index) const { return Doubles(costs).subspan(index * width, width); }
  Predictions Rows(size_t first, size_t count) const {
    const Doubles rows = Doubles(costs).subspan(first * width, count * width);
    return {width, {rows.begin(), rows.end()}};
  }

  size_t width = 0;
  std::vector<double> costs;
};

namespace v1 {
class Distribution;
class Planning;
}  // namespace v1

// Where some cases' costs may lie. A cost is its location plus its spread times an error.
struct Spread {
  // The forecast, which the locations are near.
  Predictions centres;
  Predictions locations;
  Predictions spreads;
};

// What the weighted scenarios of some cases are made of. It points into the policy.
struct Stance {
  const v1::Distribution* distribution;
  const v1::Planning* planning;
  Spread spread;
};

// What decisions allow for.
struct Outlook {
  static Outlook Certain(Predictions predictions);

  bool is_certain() const { return scenarios.size() == 1 && !stance; }
  // Returns a case's costs in each scenario.
  std::vector<Doubles> Of(size_t index) const;

  // Equally likely scenarios of the cases' costs, of which there is at least one. They say what to
  // expect, and are planned over unless there is a stance.
  std::vector<Predictions> scenarios;
  std::optional<Stance> stance;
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
