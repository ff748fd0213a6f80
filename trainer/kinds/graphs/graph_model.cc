#include "trainer/kinds/graphs/graph_model.h"

#include <algorithm>
#include <cmath>

#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

bool AllFinite(Doubles values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

GraphModel::Slope GraphModel::Differentiate(const DeviceVector& weights, GraphBatch graphs,
                                            std::vector<double> labels,
                                            std::span<KeyedRandom> randoms) const {
  const GraphNetwork::Pass pass =
      network_.Forward(weights, graphs, randoms, /*differentiable=*/true);
  if (!AllFinite(pass.outputs)) return {kInfinity, weights};
  for (double& label : labels) label /= model_.graph().value_scale();
  GraphLoss loss = objective_.LossAt(graphs, pass.outputs, labels, randoms);
  const auto count = static_cast<double>(graphs.size());
  for (double& slope : loss.gradient) slope /= count;
  return {loss.value / count, network_.Backward(pass, loss.gradient)};
}

absl::StatusOr<std::vector<v1::GraphAnswer>> GraphModel::Answer(const DeviceVector& weights,
                                                                std::span<const Instance> instances,
                                                                const std::stop_token& stop) const {
  // One pass takes about this many nodes and edges, unless a single graph has more.
  constexpr int kPartSize = 20'000;
  std::vector<v1::GraphAnswer> answers(instances.size());
  const int draws = objective_.draws();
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
                      KeyedRandom(model_.provenance().spec().seed(), Purpose::kNodeNoise, 0, draw));
  const std::vector<double> outputs =
      network_.Forward(weights, graphs, randoms, /*differentiable=*/false).outputs;
  if (!AllFinite(outputs))
    return BadInput(
        "the network's outputs overflow: a graph is far from those in training, or learning_rate "
        "is too high");
  objective_.Improve(graphs, outputs, model_.graph().value_scale(), randoms, answers);
  return absl::OkStatus();
}

std::vector<double> ValuesOf(std::span<const v1::GraphAnswer> answers) {
  std::vector<double> values(answers.size());
  std::ranges::transform(answers, values.begin(), &v1::GraphAnswer::value);
  return values;
}

absl::StatusOr<v1::JobResult> GraphModel::Score(std::span<const Instance> instances,
                                                std::span<const v1::GraphAnswer> answers,
                                                Doubles optima, const std::stop_token& stop) const {
  v1::JobResult result;
  result.set_weights_sha256(WeightsSha256(model_));
  result.set_device(DeviceName(device_));
  result.mutable_graph_scores()->set_graphs(static_cast<int>(instances.size()));
  SOLVENT_RETURN_IF_ERROR(
      objective_.Score(model_, device_, instances, ValuesOf(answers), optima, stop, result));
  return result;
}

}  // namespace solvent
