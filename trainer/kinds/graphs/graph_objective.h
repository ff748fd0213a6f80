#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_OBJECTIVE_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_OBJECTIVE_H_

#include <span>
#include <stop_token>
#include <vector>

#include "solvent/v1/decisions.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/kinds/graphs/instances.h"
#include "trainer/models/graph_network.h"
#include "trainer/solving/job_solves.h"

namespace solvent {

// A loss at the outputs of a network over whole graphs.
struct GraphLoss {
  // The sum over the graphs.
  double value = 0;
  // It is laid out like the outputs.
  std::vector<double> gradient;
};

// What training and validation are measured against. A kind that needs no labels to train on leaves
// `train` empty.
struct GraphLabels {
  std::vector<double> train;
  std::vector<double> validation;
};

// What a network over whole graphs is asked for: optimal values, or large sets.
class GraphObjective {
 public:
  virtual ~GraphObjective() = default;

  // Gives instances from files the features that the network takes, or refuses them.
  absl::Status FitAll(bool will_be_solved, std::span<Instance> instances) const;
  // Has the pool find the optima of instances that fit.
  absl::StatusOr<std::vector<double>> SolveAll(std::span<const Instance> instances,
                                               JobSolves& solves) const;

  virtual absl::StatusOr<GraphLabels> LabelsOf(std::span<const Instance> train,
                                               std::span<const Instance> validation,
                                               JobSolves& solves) const = 0;
  // `labels` are in units of the model's `value_scale`. `randoms` has a stream for each graph.
  virtual GraphLoss LossAt(GraphBatch graphs, Doubles outputs, Doubles labels,
                           std::span<KeyedRandom> randoms) const = 0;

  // How often the network runs on a graph, with new random features, to answer it.
  virtual int draws() const { return 1; }
  // Improves the answers by the outputs of one such run.
  virtual void Improve(GraphBatch graphs, Doubles outputs, double value_scale,
                       std::span<KeyedRandom> randoms,
                       std::span<v1::GraphAnswer> answers) const = 0;

  // Adds to an epoch's report how the values of its answers compare with the validation labels.
  virtual void Report(Doubles values, Doubles labels, v1::EpochReport& report) const = 0;
  // Adds to a result how the values of a model's answers, and of any baselines, compare with the
  // optima.
  virtual absl::Status Score(const v1::StoredModel& model, Device device,
                             std::span<const Instance> instances, Doubles values, Doubles optima,
                             const std::stop_token& stop, v1::JobResult& result) const = 0;

 private:
  virtual absl::Status Fit(bool will_be_solved, Instance& instance) const = 0;
  // Returns the program whose optimum is a graph's, for an instance that has no task of its own.
  virtual v1::Milp ProgramOf(const AttributedGraph& graph) const = 0;
  virtual const v1::SolveOptions& solve_options() const = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_OBJECTIVE_H_
