#ifndef SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_MODEL_H_
#define SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_MODEL_H_

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "solvent/v1/decisions.pb.h"
#include "trainer/graph_jobs/instances.h"
#include "trainer/models/graph_network.h"

namespace solvent {

// A model of values or sets at work, with weights that the caller holds.
class GraphModel {
 public:
  struct Slope {
    // The mean over the batch.
    double loss;
    DeviceVector gradient;
  };

  // `model` is valid, and outlives this.
  GraphModel(const v1::StoredModel& model, Device device)
      : model_(model), network_(model, device) {}

  // Values are fitted to `labels` by least squares. Sets take no labels.
  Slope Differentiate(const DeviceVector& weights, GraphBatch graphs, Doubles labels,
                      std::span<KeyedRandom> randoms) const;

  // A graph's random features do not depend on the other graphs, or on its place among them.
  absl::StatusOr<std::vector<v1::GraphAnswer>> Answer(const DeviceVector& weights,
                                                      std::span<const Instance> instances,
                                                      const std::stop_token& stop) const;

 private:
  absl::Status Improve(const DeviceVector& weights, GraphBatch graphs, int draw,
                       std::span<v1::GraphAnswer> answers) const;

  const v1::StoredModel& model_;
  const GraphNetwork network_;
};

std::vector<double> ValuesOf(std::span<const v1::GraphAnswer> answers);
std::vector<double> GreedySizes(const v1::JobSpec& spec, std::span<const Instance> instances);

// The mean of |value - optimum| / |optimum|, where the optimum is not zero.
std::optional<double> RelativeError(Doubles values, Doubles optima);
// The mean of size / reference. A reference of zero counts as one.
double MeanShare(Doubles sizes, Doubles references);

// Scores a model's answers. For sets, it runs the baselines too.
absl::StatusOr<v1::JobResult> ScoreAnswers(const v1::StoredModel& model, Device device,
                                           std::span<const Instance> instances, Doubles values,
                                           Doubles optima, const std::stop_token& stop);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_JOBS_GRAPH_MODEL_H_
