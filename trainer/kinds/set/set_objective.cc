#include "trainer/kinds/set/set_objective.h"

#include <utility>

#include "trainer/graph/set_problems.h"
#include "trainer/kinds/graphs/graph_model.h"
#include "trainer/kinds/graphs/scores.h"
#include "trainer/kinds/set/set_loss.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

class SetObjective : public GraphObjective {
 public:
  explicit SetObjective(v1::SetPrediction job) : job_(std::move(job)) {}

  // Epochs are measured against the greedy rule, which needs no solver.
  absl::StatusOr<GraphLabels> LabelsOf(std::span<const Instance> /*train*/,
                                       std::span<const Instance> validation,
                                       JobSolves& /*solves*/) const override {
    return GraphLabels{.validation = GreedySizes(validation)};
  }

  GraphLoss LossAt(GraphBatch graphs, Doubles outputs, Doubles /*labels*/,
                   std::span<KeyedRandom> randoms) const override {
    SetLoss loss = SetLossOf(job_, graphs, outputs, randoms);
    return {loss.value, std::move(loss.gradient)};
  }

  int draws() const override { return job_.draws(); }

  void Improve(GraphBatch graphs, Doubles outputs, double /*value_scale*/,
               std::span<KeyedRandom> randoms, std::span<v1::GraphAnswer> answers) const override {
    const SetLoss found = SetLossOf(job_, graphs, outputs, randoms);
    for (size_t i = 0; i < graphs.size(); ++i) {
      if (found.sets[i].size() <= answers[i].nodes_size()) continue;
      answers[i].mutable_nodes()->Assign(found.sets[i].begin(), found.sets[i].end());
      answers[i].set_value(answers[i].nodes_size());
    }
  }

  void Report(Doubles values, Doubles labels, v1::EpochReport& report) const override {
    report.set_validation_share_of_greedy(MeanShare(values, labels));
  }

  absl::Status Score(const v1::StoredModel& model, Device device,
                     std::span<const Instance> instances, Doubles values, Doubles optima,
                     const std::stop_token& stop, v1::JobResult& result) const override {
    const v1::JobSpec& spec = model.provenance().spec();
    const Parameters untrained =
        InitialParameters(ParameterShapes(model.graph(), spec), spec.seed());
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<v1::GraphAnswer> guesses,
                             GraphModel(model, *this, device)
                                 .Answer({FlattenParameters(untrained), device}, instances, stop));
    v1::GraphScores& scores = *result.mutable_graph_scores();
    scores.set_set_ratio(MeanShare(values, optima));
    scores.set_untrained_ratio(MeanShare(ValuesOf(guesses), optima));
    scores.set_greedy_ratio(MeanShare(GreedySizes(instances), optima));
    return absl::OkStatus();
  }

 private:
  absl::Status Fit(bool will_be_solved, Instance& instance) const override {
    return FitForSetProblem(will_be_solved, instance);
  }
  v1::Milp ProgramOf(const AttributedGraph& graph) const override {
    return LargestSetProgram(graph, job_.graphs().problem());
  }
  const v1::SolveOptions& solve_options() const override { return job_.solves(); }

  std::vector<double> GreedySizes(std::span<const Instance> instances) const {
    std::vector<double> sizes;
    sizes.reserve(instances.size());
    for (const Instance& instance : instances)
      sizes.push_back(
          static_cast<double>(GreedySet(instance.graph, job_.graphs().problem()).size()));
    return sizes;
  }

  const v1::SetPrediction job_;
};

}  // namespace

std::unique_ptr<const GraphObjective> MakeSetObjective(const v1::SetPrediction& job) {
  return std::make_unique<SetObjective>(job);
}

}  // namespace solvent
