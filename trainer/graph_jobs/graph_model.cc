#include "trainer/graph_jobs/graph_model.h"

#include <algorithm>
#include <cmath>

#include "trainer/graph_jobs/set_loss.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

bool AllFinite(Doubles values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

GraphModel::Slope GraphModel::Differentiate(const DeviceVector& weights, GraphBatch graphs,
                                            Doubles labels, std::span<KeyedRandom> randoms) const {
  const GraphNetwork::Pass pass =
      network_.Forward(weights, graphs, randoms, /*differentiable=*/true);
  if (!AllFinite(pass.outputs)) return {kInfinity, weights};
  SetLoss loss;
  if (model_.spec().has_set_prediction()) {
    loss = SetLossOf(model_.spec().set_prediction(), graphs, pass.outputs, randoms);
  } else {
    for (size_t i = 0; i < graphs.size(); ++i) {
      const double error = pass.outputs[i] - labels[i] / model_.graph().value_scale();
      loss.value += error * error;
      loss.gradient.push_back(2 * error);
    }
  }
  const auto count = static_cast<double>(graphs.size());
  for (double& slope : loss.gradient) slope /= count;
  return {loss.value / count, network_.Backward(pass, loss.gradient)};
}

absl::StatusOr<std::vector<v1::GraphAnswer>> GraphModel::Answer(const DeviceVector& weights,
                                                                std::span<const Instance> instances,
                                                                const std::stop_token& stop) const {
  // Nodes and edges in one pass, unless a single graph has more.
  constexpr int kPartSize = 20'000;
  std::vector<v1::GraphAnswer> answers(instances.size());
  const int draws = model_.spec().has_set_prediction() ? model_.spec().set_prediction().draws() : 1;
  for (size_t next = 0; next < instances.size();) {
    const size_t first = next;
    std::vector<const AttributedGraph*> part;
    for (int size = 0; next < instances.size() && size < kPartSize; ++next) {
      const AttributedGraph& graph = *part.emplace_back(&instances[next].graph);
      if (graph.width() != model_.graph().feature_count())
        return BadInput(instances[next].name, ": the model takes ", model_.graph().feature_count(),
                        " features a node");
      size += graph.nodes() + graph.edges();
      answers[next].set_graph(instances[next].name);
    }
    for (int draw = 0; draw < draws; ++draw) {
      if (stop.stop_requested()) return absl::CancelledError("cancelled");
      SOLVENT_RETURN_IF_ERROR(Improve(weights, part, draw, std::span(answers).subspan(first)));
    }
  }
  return answers;
}

absl::Status GraphModel::Improve(const DeviceVector& weights, GraphBatch graphs, int draw,
                                 std::span<v1::GraphAnswer> answers) const {
  std::vector randoms(graphs.size(),
                      KeyedRandom(model_.spec().seed(), Purpose::kNodeNoise, 0, draw));
  const std::vector<double> outputs =
      network_.Forward(weights, graphs, randoms, /*differentiable=*/false).outputs;
  if (!AllFinite(outputs))
    return BadInput(
        "the network's outputs overflow: a graph is far from those in training, or learning_rate "
        "is too high");
  if (!model_.spec().has_set_prediction()) {
    for (size_t i = 0; i < graphs.size(); ++i)
      answers[i].set_value(outputs[i] * model_.graph().value_scale());
    return absl::OkStatus();
  }
  const SetLoss found = SetLossOf(model_.spec().set_prediction(), graphs, outputs, randoms);
  for (size_t i = 0; i < graphs.size(); ++i) {
    if (found.sets[i].size() <= answers[i].nodes_size()) continue;
    answers[i].mutable_nodes()->Assign(found.sets[i].begin(), found.sets[i].end());
    answers[i].set_value(answers[i].nodes_size());
  }
  return absl::OkStatus();
}

std::vector<double> ValuesOf(std::span<const v1::GraphAnswer> answers) {
  std::vector<double> values(answers.size());
  std::ranges::transform(answers, values.begin(), &v1::GraphAnswer::value);
  return values;
}

std::vector<double> GreedySizes(const v1::JobSpec& spec, std::span<const Instance> instances) {
  std::vector<double> sizes;
  for (const Instance& instance : instances)
    sizes.push_back(
        static_cast<double>(GreedySet(instance.graph, SetProblemOf(spec)->problem()).size()));
  return sizes;
}

std::optional<double> RelativeError(Doubles values, Doubles optima) {
  const auto count = static_cast<double>(std::ssize(optima) - std::ranges::count(optima, 0));
  if (count == 0) return std::nullopt;
  double error = 0;
  for (size_t i = 0; i < optima.size(); ++i) {
    if (optima[i] != 0) error += std::abs(values[i] / optima[i] - 1) / count;
  }
  return error;
}

double MeanShare(Doubles sizes, Doubles references) {
  double sum = 0;
  for (size_t i = 0; i < sizes.size(); ++i) sum += sizes[i] / std::max(1.0, references[i]);
  return sum / static_cast<double>(sizes.size());
}

absl::StatusOr<v1::JobResult> ScoreAnswers(const v1::StoredModel& model, Device device,
                                           std::span<const Instance> instances, Doubles values,
                                           Doubles optima, const std::stop_token& stop) {
  v1::JobResult result;
  result.set_weights_sha256(WeightsSha256(model));
  result.set_device(DeviceName(device));
  v1::GraphScores& scores = *result.mutable_graph_scores();
  scores.set_graphs(static_cast<int>(instances.size()));
  if (!model.spec().has_set_prediction()) {
    result.set_zero_optima(std::ranges::count(optima, 0));
    if (const auto error = RelativeError(values, optima)) scores.set_value_error(*error);
    return result;
  }
  v1::StoredModel untrained = model;
  InitializeParameters(model.spec().seed(), untrained);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<v1::GraphAnswer> guesses,
                           GraphModel(untrained, device)
                               .Answer({FlattenParameters(untrained), device}, instances, stop));
  scores.set_set_ratio(MeanShare(values, optima));
  scores.set_untrained_ratio(MeanShare(ValuesOf(guesses), optima));
  scores.set_greedy_ratio(MeanShare(GreedySizes(model.spec(), instances), optima));
  return result;
}

}  // namespace solvent
