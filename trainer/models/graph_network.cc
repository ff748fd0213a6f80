#include "trainer/models/graph_network.h"

#include "ATen/TensorOperators.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/lerp.h"
#include "torch/csrc/autograd/autograd.h"
#include "trainer/models/graph_summary.h"
#include "trainer/models/message_passing.h"
#include "trainer/models/spectrum.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

// A batch as one disjoint graph, with each edge in both directions.
struct JoinedGraphs {
  JoinedGraphs(const v1::StoredModel& model, GraphBatch graphs, std::span<KeyedRandom> randoms) {
    const v1::GraphPredictor& shape = model.graph();
    const bool finds_sets = model.provenance().spec().has_set_prediction();
    for (int g = 0; g < graphs.size(); ++g) {
      const std::int64_t first = std::ssize(graph_of_node);
      for (int node = 0; node < graphs[g]->nodes(); ++node) {
        graph_of_node.push_back(g);
        const Doubles raw = graphs[g]->features(node);
        for (int f = 0; f < shape.kept_features_size(); ++f)
          features.push_back(
              static_cast<float>(raw[shape.kept_features(f)] / shape.feature_scales(f)));
        for (int f = 0; finds_sets && f < kRandomFeatures; ++f)
          features.push_back(static_cast<float>(randoms[g].Uniform(-1, 1)));
        for (const auto& neighbour : graphs[g]->neighbours(node)) {
          sources.push_back(first + neighbour.node);
          targets.push_back(first + node);
          weights.push_back(static_cast<float>(neighbour.weight / shape.edge_scale()));
        }
      }
    }
    inverse_degrees = InverseCounts(targets, std::ssize(graph_of_node));
    inverse_sizes = InverseCounts(graph_of_node, std::ssize(graphs));
  }

  std::vector<float> features;
  std::vector<float> weights;
  std::vector<float> inverse_degrees;
  std::vector<float> inverse_sizes;
  std::vector<std::int64_t> sources;
  std::vector<std::int64_t> targets;
  std::vector<std::int64_t> graph_of_node;
};

at::Tensor ArithmeticUnit(const at::Tensor& inputs, Layers& layers) {
  constexpr double kMostExponent = 40;
  const at::Tensor sign = layers.Next().tanh();
  const at::Tensor weight = sign * layers.Next().sigmoid();
  const at::Tensor gate = inputs.mm(layers.Next()).sigmoid();
  const at::Tensor product = (inputs.abs() + 1e-7).log().mm(weight).clamp_max(kMostExponent).exp();
  // The gain makes up for the scaling of features and labels.
  return at::lerp(product, inputs.mm(weight), gate) * (layers.Next() + 1);
}

at::Tensor GraphOutputs(const v1::StoredModel& model, const JoinedGraphs& joined, Device device,
                        Layers layers) {
  const v1::GraphNetworkSpec& network = model.graph().network();
  const std::vector<at::Tensor> tensors =
      Upload({joined.features, joined.weights, joined.sources, joined.targets,
              joined.inverse_degrees, joined.graph_of_node, joined.inverse_sizes},
             device);
  const at::Tensor features = tensors[0].view({std::ssize(joined.graph_of_node), -1});
  const at::Tensor weights = tensors[1].unsqueeze(1);
  const Grouping sources{tensors[2], tensors[4].unsqueeze(1)};
  const Grouping targets{tensors[3], sources.inverse_sizes};
  const Grouping graphs{tensors[5], tensors[6].unsqueeze(1)};
  const bool finds_sets = model.provenance().spec().has_set_prediction();

  at::Tensor nodes = network.gnn_layers() > 0 ? layers.Linear(features) : features;
  for (int layer = 0; layer < network.gnn_layers(); ++layer) {
    const at::Tensor edges = layers.Linear(weights);
    const at::Tensor next = PassMessages(network.gnn_layer(), network.aggregation(),
                                         {nodes, sources}, edges, {nodes, targets}, layers);
    // A node's own features have to reach its score, to break ties.
    nodes = finds_sets ? nodes + next : next;
  }
  if (!finds_sets) {
    const at::Tensor whole = Aggregate(nodes, graphs, network.readout());
    if (network.head() == v1::VALUE_HEAD_NALU) return ArithmeticUnit(whole, layers);
    return network.head() == v1::VALUE_HEAD_MLP ? layers.Encode(whole) : layers.Linear(whole);
  }
  at::Tensor scores = layers.Linear(nodes);
  if (model.provenance().spec().set_prediction().extension() != v1::EXTENSION_MATRIX) return scores;
  static_assert(kRandomFeatures == kEigenpairs);
  const Spectrum spectrum =
      LeadingEigenpairs(scores, graphs, features.slice(1, -kRandomFeatures) + 2);
  return at::cat({spectrum.points.t().flatten(), spectrum.weights.flatten()});
}

}  // namespace

struct GraphNetwork::Tape {
  at::Tensor weights;
  at::Tensor outputs;
};

GraphNetwork::GraphNetwork(const v1::StoredModel& model, Device device)
    : model_(model),
      device_(device),
      shapes_(ParameterShapes(model.graph(), model.provenance().spec())) {}

GraphNetwork::Pass GraphNetwork::Forward(const DeviceVector& weights, GraphBatch graphs,
                                         std::span<KeyedRandom> randoms,
                                         bool differentiable) const {
  auto tape = std::make_shared<Tape>(weights.tensor().detach().requires_grad_(differentiable));
  const std::vector<at::Tensor> parameters = SplitWeights(tape->weights, shapes_);
  tape->outputs =
      GraphOutputs(model_, {model_, graphs, randoms}, device_, Layers(parameters)).flatten();
  const std::vector<float> outputs = DeviceVector(tape->outputs.detach()).ToHost();
  return {{outputs.begin(), outputs.end()}, tape};
}

DeviceVector GraphNetwork::Backward(const Pass& pass, Doubles gradient) const {
  const DeviceVector on_device(std::vector<float>(gradient.begin(), gradient.end()), device_);
  return DeviceVector(
      torch::autograd::grad({pass.tape->outputs}, {pass.tape->weights}, {on_device.tensor()})
          .front());
}

}  // namespace solvent
