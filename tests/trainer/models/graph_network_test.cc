#include "trainer/models/graph_network.h"

#include <cmath>
#include <map>

#include "ATen/TensorOperators.h"
#include "ATen/ops/tensor.h"
#include "tests/support/graphs.h"
#include "tests/support/matchers.h"
#include "torch/csrc/autograd/autograd.h"
#include "trainer/graph/tree_distance.h"
#include "trainer/kinds/set/set_loss.h"
#include "trainer/models/spectrum.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using Vector = std::vector<double>;

v1::StoredModel ValueModel(const std::string& network, std::uint64_t seed = 0) {
  auto model = Parse<v1::StoredModel>(
      "format_version: 4 provenance { spec { value_prediction {} } } "
      "graph { feature_count: 2 kept_features: [0, 1] "
      "feature_scales: [1, 1] edge_scale: 1 value_scale: 1 network { embedding_size: 4 " +
      network + "} }");
  *model.mutable_graph()->mutable_parameters() =
      InitialParameters(ParameterShapes(model.graph(), model.provenance().spec()), seed);
  return model;
}

double ValueOf(const v1::StoredModel& model, const AttributedGraph& graph,
               Device device = Device::kCpu) {
  // Beside another graph, which must not matter.
  const AttributedGraph other(2, {1, 2, 3, 4}, {{{0, 1, 5}}});
  return GraphNetwork(model, device)
      .Forward({FlattenParameters(model.graph().parameters()), device}, {{&other, &graph}}, {},
               false)
      .outputs[1];
}

// The protos' formulas, one node at a time.
class ValueByHand {
 public:
  explicit ValueByHand(const v1::StoredModel& model) : network_(model.graph().network()) {
    for (const v1::Parameter& p : model.graph().parameters())
      parameters_[p.name()].assign(p.values().begin(), p.values().end());
  }

  double Of(const AttributedGraph& graph) const {
    std::vector<Vector> nodes(graph.nodes());
    for (int v = 0; v < graph.nodes(); ++v) nodes[v] = Linear("nodes", graph.features(v));
    for (int layer = 0; layer < network_.gnn_layers(); ++layer) {
      std::vector<Vector> next(graph.nodes());
      for (int v = 0; v < graph.nodes(); ++v)
        next[v] = Update(std::to_string(layer), graph, nodes, v);
      nodes = next;
    }
    const Vector whole = Combine(nodes, network_.readout());
    if (network_.head() == v1::VALUE_HEAD_MLP)
      return Linear("head", Relu(Linear("hidden", whole)))[0];
    const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
    double sum = 0;
    double product = 1;
    for (int i = 0; i < whole.size(); ++i) {
      const double weight =
          std::tanh(parameters_.at("nalu.sign")[i]) * sigmoid(parameters_.at("nalu.magnitude")[i]);
      sum += weight * whole[i];
      product *= std::pow(std::abs(whole[i]) + 1e-7, weight);
    }
    const double gate = sigmoid(Dot(parameters_.at("nalu.gate"), whole));
    return gate * sum + (1 - gate) * product;
  }

 private:
  static Vector Relu(Vector values) {
    for (double& value : values) value = std::max(value, 0.0);
    return values;
  }

  static Vector Add(Vector a, const Vector& b) {
    std::ranges::transform(a, b, a.begin(), std::plus());
    return a;
  }

  static Vector Combine(const std::vector<Vector>& rows, v1::Aggregation how) {
    Vector result(4);
    for (int e = 0; e < 4 && !rows.empty(); ++e) {
      Vector column(rows.size());
      std::ranges::transform(rows, column.begin(), [&](const Vector& row) { return row[e]; });
      result[e] = Dot(column, Vector(rows.size(), 1));
      if (how == v1::AGGREGATION_MEAN) result[e] /= static_cast<double>(rows.size());
      if (how == v1::AGGREGATION_MAX) result[e] = std::ranges::max(column);
      if (how == v1::AGGREGATION_MIN) result[e] = std::ranges::min(column);
    }
    return result;
  }

  Vector Linear(const std::string& name, Doubles input) const {
    Vector output = parameters_.at("gnn." + name + ".bias");
    const Vector& weight = parameters_.at("gnn." + name + ".weight");
    for (int i = 0; i < weight.size(); ++i)
      output[i % output.size()] += weight[i] * input[i / output.size()];
    return output;
  }

  Vector Update(const std::string& layer, const AttributedGraph& graph,
                const std::vector<Vector>& nodes, int v) const {
    const std::string merge = layer + ".merge";
    const bool both_ends = network_.gnn_layer() == v1::GNN_LAYER_BOTH_ENDS;
    std::vector<Vector> messages;
    for (const auto& [u, weight] : graph.neighbours(v)) {
      const Vector ends =
          both_ends ? Add(Linear(merge + ".from", nodes[u]), Linear(merge + ".to", nodes[v]))
                    : nodes[u];
      const Vector hidden = Relu(Add(ends, Linear(layer + ".edges", {{weight}})));
      messages.push_back(both_ends ? Relu(Linear(merge + ".output", hidden)) : hidden);
    }
    Vector received = Combine(messages, network_.aggregation());
    if (both_ends) return received;
    return Linear(merge + ".output", Relu(Linear(merge + ".hidden", Add(nodes[v], received))));
  }

  const v1::GraphNetworkSpec network_;
  std::map<std::string, Vector> parameters_;
};

std::vector<v1::StoredModel> EveryValueModel() {
  std::vector<v1::StoredModel> models;
  for (const char* layer : {"GIN", "BOTH_ENDS"}) {
    for (const char* how : {"SUM", "MEAN", "MAX", "MIN"}) {
      for (const char* head : {"MLP", "NALU"}) {
        models.push_back(ValueModel(
            absl::StrCat("gnn_layers: 2 gnn_layer: GNN_LAYER_", layer, " aggregation: AGGREGATION_",
                         how, " readout: AGGREGATION_", how, " head: VALUE_HEAD_", head),
            models.size()));
      }
    }
  }
  return models;
}

TEST(GraphNetworkTest, EachLayerAggregationAndHeadByHand) {
  KeyedRandom random(6, Purpose::kSample);
  for (const v1::StoredModel& model : EveryValueModel()) {
    ASSERT_THAT(ValidateStoredModel(model), IsOk());
    for (int trial = 0; trial < 5; ++trial) {
      const AttributedGraph graph = RandomGraph(random, 6, /*rich=*/true).Build();
      const double expected = ValueByHand(model).Of(graph);
      EXPECT_NEAR(ValueOf(model, graph), expected, 1e-4 * (1 + std::abs(expected)))
          << model.graph().network().DebugString();
    }
  }
}

TEST(GraphNetworkTest, CudaMatchesTheCpu) {
  if (!ChooseDevice("cuda").ok()) GTEST_SKIP() << "there is no GPU";
  KeyedRandom random(6, Purpose::kSample);
  for (const v1::StoredModel& model : EveryValueModel()) {
    const AttributedGraph graph = RandomGraph(random, 6, /*rich=*/true).Build();
    EXPECT_NEAR(ValueOf(model, graph, Device::kCuda), ValueOf(model, graph), 1e-3);
  }
}

// The Frobenius norm bounds a layer's Lipschitz constant. With positive weights of rank one it is
// nearly that constant, so the bound is close.
TEST(GraphNetworkTest, TheDistanceBoundsAGinWithoutBiases) {
  KeyedRandom random(7, Purpose::kSample);
  double tightest = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const int layers = 1 + trial % 3;
    v1::StoredModel model =
        ValueModel(absl::StrCat("gnn_layers: ", layers,
                                " gnn_layer: GNN_LAYER_GIN aggregation: AGGREGATION_SUM readout: "
                                "AGGREGATION_SUM head: VALUE_HEAD_LINEAR"),
                   trial);
    double lipschitz = 1;
    for (v1::Parameter& parameter : *model.mutable_graph()->mutable_parameters()) {
      const bool unused =
          parameter.name().ends_with("bias") || parameter.name().ends_with("edges.weight");
      if (unused || trial % 2 == 0)
        std::ranges::fill(*parameter.mutable_values(), unused ? 0 : 0.25);
      const Vector values(parameter.values().begin(), parameter.values().end());
      if (!unused) lipschitz *= std::sqrt(Dot(values, values));
    }
    const AttributedGraph a = RandomGraph(random, 6).Build();
    const AttributedGraph b = RandomGraph(random, 6).Build();
    const TreeMetric metric{PascalWeights(layers + 1)};
    const double bound =
        lipschitz * Forest::Create(a, metric)->DistanceTo(*Forest::Create(b, metric));
    tightest = std::max(tightest, std::abs(ValueOf(model, a) - ValueOf(model, b)) / bound);
  }
  EXPECT_LE(tightest, 1 + 1e-5);
  EXPECT_GT(tightest, 0.5);
}

// The matrix extension at embeddings of width 5, in double precision, and its gradient over them.
std::pair<double, Vector> MatrixExtension(const AttributedGraph& graph, const Vector& embeddings) {
  KeyedRandom random(8, Purpose::kNodeNoise);
  Vector starts(graph.nodes() * kEigenpairs);
  for (double& start : starts) start = random.Uniform(1, 3);
  const at::Tensor input = at::tensor(embeddings).requires_grad_();
  const Grouping one_graph{at::tensor(std::vector<std::int64_t>(graph.nodes())),
                           at::tensor(Vector{1})};
  const Spectrum spectrum =
      LeadingEigenpairs(input.view({-1, 5}), one_graph, at::tensor(starts).view({-1, kEigenpairs}));
  const at::Tensor points = spectrum.points.t().flatten();
  const at::Tensor weights = spectrum.weights.flatten();
  const auto on_host = [](const at::Tensor& tensor) {
    return Doubles(tensor.const_data_ptr<double>(), tensor.numel());
  };
  Vector outputs(on_host(points).begin(), on_host(points).end());
  outputs.insert(outputs.end(), on_host(weights).begin(), on_host(weights).end());
  const SetLoss loss =
      SetLossOf(Parse<v1::SetPrediction>(
                    "extension: EXTENSION_MATRIX graphs { problem: SET_PROBLEM_MAX_CLIQUE }"),
                {{&graph}}, outputs, {});
  const at::Tensor gradient = torch::autograd::grad(
      {points, weights}, {input},
      at::tensor(loss.gradient).split_with_sizes({points.numel(), kEigenpairs}))[0];
  return {loss.value, {on_host(gradient).begin(), on_host(gradient).end()}};
}

AttributedGraph House() {
  return {1, Vector(6, 1), {{{0, 1}, {1, 2}, {0, 2}, {2, 3}, {3, 4}, {4, 1}, {4, 5}}}};
}

TEST(MatrixExtensionTest, EqualsTheSetFunctionAtTheMatrixOfASet) {
  const AttributedGraph graph = House();
  for (int mask = 0; mask < 64; ++mask) {
    Vector embeddings;
    NodeSet set(graph);
    for (int node = 0; node < 6; ++node) {
      const double inside = mask >> node & 1;
      embeddings.insert(embeddings.end(), {3 * inside, 0, -inside, 0, 0});
      if (inside > 0) set.Toggle(node);
    }
    EXPECT_NEAR(MatrixExtension(graph, embeddings).first,
                SetRule{v1::SET_PROBLEM_MAX_CLIQUE}.Value(set.size(), set.inner_edges()), 1e-9);
  }
}

TEST(MatrixExtensionTest, ItsGradientMatchesFiniteDifferences) {
  KeyedRandom random(9, Purpose::kSample);
  Vector embeddings(30);
  for (double& value : embeddings) value = random.Normal();
  const auto [value, gradient] = MatrixExtension(House(), embeddings);
  Vector differences;
  for (int i = 0; i < embeddings.size(); ++i) {
    Vector moved = embeddings;
    moved[i] += 1e-7;
    differences.push_back((MatrixExtension(House(), moved).first - value) / 1e-7);
  }
  EXPECT_GT(Dot(gradient, gradient), 1e-3);
  EXPECT_THAT(gradient, Pointwise(DoubleNear(1e-4), differences));
}

TEST(SetLossTest, GradientsOverLogitsMatchFiniteDifferences) {
  const AttributedGraph graph = House();
  std::vector randoms(2, KeyedRandom(0, Purpose::kLoss));
  Vector logits(12);
  for (double& logit : logits) logit = randoms[0].Normal();
  for (const char* extension : {"LOVASZ", "BOUNDED_CARDINALITY", "SINGLETON"}) {
    const auto job = Parse<v1::SetPrediction>(absl::StrCat(
        "set_size: 3 graphs { problem: SET_PROBLEM_MAX_INDEPENDENT_SET } extension: EXTENSION_",
        extension));
    const SetLoss here = SetLossOf(job, {{&graph, &graph}}, logits, randoms);
    for (int i = 0; i < logits.size(); ++i) {
      Vector moved = logits;
      moved[i] += 1e-7;
      EXPECT_NEAR((SetLossOf(job, {{&graph, &graph}}, moved, randoms).value - here.value) / 1e-7,
                  here.gradient[i], 1e-5);
    }
  }
}

}  // namespace
}  // namespace solvent
