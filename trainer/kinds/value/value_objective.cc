#include "trainer/kinds/value/value_objective.h"

#include <algorithm>

#include "trainer/graph/set_problems.h"
#include "trainer/kinds/graphs/scores.h"
#include "trainer/kinds/value/shortest_paths.h"

namespace solvent {
namespace {

class ValueObjective : public GraphObjective {
 public:
  explicit ValueObjective(const v1::ValuePrediction& job)
      : problem_(job.problem_case()), set_problem_(job.graphs().problem()), solves_(job.solves()) {}

  absl::StatusOr<GraphLabels> LabelsOf(std::span<const Instance> train,
                                       std::span<const Instance> validation,
                                       JobSolves& solves) const override {
    GraphLabels labels;
    SOLVENT_ASSIGN_OR_RETURN(labels.train, SolveAll(train, solves));
    SOLVENT_ASSIGN_OR_RETURN(labels.validation, SolveAll(validation, solves));
    return labels;
  }

  GraphLoss LossAt(GraphBatch graphs, Doubles outputs, Doubles labels,
                   std::span<KeyedRandom> /*randoms*/) const override {
    GraphLoss loss;
    for (size_t i = 0; i < graphs.size(); ++i) {
      const double error = outputs[i] - labels[i];
      loss.value += error * error;
      loss.gradient.push_back(2 * error);
    }
    return loss;
  }

  void Improve(GraphBatch graphs, Doubles outputs, double value_scale,
               std::span<KeyedRandom> /*randoms*/,
               std::span<v1::GraphAnswer> answers) const override {
    for (size_t i = 0; i < graphs.size(); ++i) answers[i].set_value(outputs[i] * value_scale);
  }

  void Report(Doubles values, Doubles labels, v1::EpochReport& report) const override {
    if (const auto error = RelativeError(values, labels)) report.set_validation_value_error(*error);
  }

  absl::Status Score(const v1::StoredModel& /*model*/, Device /*device*/,
                     std::span<const Instance> /*instances*/, Doubles values, Doubles optima,
                     const std::stop_token& /*stop*/, v1::JobResult& result) const override {
    result.set_zero_optima(std::ranges::count(optima, 0));
    if (const auto error = RelativeError(values, optima))
      result.mutable_graph_scores()->set_value_error(*error);
    return absl::OkStatus();
  }

 private:
  absl::Status Fit(bool will_be_solved, Instance& instance) const override {
    if (problem_ == v1::ValuePrediction::kModels) return CheckIsProgram(true, instance);
    if (problem_ == v1::ValuePrediction::kGraphs) return FitForSetProblem(will_be_solved, instance);
    SOLVENT_RETURN_IF_ERROR(CheckIsProgram(false, instance));
    return CheckPathGraph(instance.graph);
  }

  v1::Milp ProgramOf(const AttributedGraph& graph) const override {
    return problem_ == v1::ValuePrediction::kGraphs ? LargestSetProgram(graph, set_problem_)
                                                    : ShortestPathProgram(graph);
  }

  const v1::SolveOptions& solve_options() const override { return solves_; }

  const v1::ValuePrediction::ProblemCase problem_;
  const v1::SetProblem set_problem_;
  const v1::SolveOptions solves_;
};

}  // namespace

std::unique_ptr<const GraphObjective> MakeValueObjective(const v1::ValuePrediction& job) {
  return std::make_unique<ValueObjective>(job);
}

}  // namespace solvent
