#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_MODEL_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_MODEL_H_

#include <span>
#include <stop_token>
#include <vector>

#include "trainer/kinds/graphs/graph_objective.h"

namespace solvent {

// A model of values or sets at work, with weights that the caller holds.
class GraphModel {
 public:
  struct Slope {
    // The mean loss of the batch, which is infinite if the outputs overflow.
    double loss;
    DeviceVector gradient;
  };

  // `model` must be valid. It and the objective must outlive this.
  GraphModel(const v1::StoredModel& model, const GraphObjective& objective, Device device)
      : model_(model), objective_(objective), device_(device), network_(model, device) {}

  // `labels` is empty if the objective trains without them.
  Slope Differentiate(const DeviceVector& weights, GraphBatch graphs, std::vector<double> labels,
                      std::span<KeyedRandom> randoms) const;

  // A graph's random features do not depend on the other graphs, or on its place among them.
  absl::StatusOr<std::vector<v1::GraphAnswer>> Answer(const DeviceVector& weights,
                                                      std::span<const Instance> instances,
                                                      const std::stop_token& stop) const;

  // Scores the answers that the model's own weights gave, against the instances' optima.
  absl::StatusOr<v1::JobResult> Score(std::span<const Instance> instances,
                                      std::span<const v1::GraphAnswer> answers, Doubles optima,
                                      const std::stop_token& stop) const;

 private:
  absl::Status Improve(const DeviceVector& weights, GraphBatch graphs, int draw,
                       std::span<v1::GraphAnswer> answers) const;

  const v1::StoredModel& model_;
  const GraphObjective& objective_;
  const Device device_;
  const GraphNetwork network_;
};

std::vector<double> ValuesOf(std::span<const v1::GraphAnswer> answers);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_MODEL_H_
