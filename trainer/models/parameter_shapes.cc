#include "trainer/models/parameter_shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "common/keyed_random.h"
#include "common/status_macros.h"
#include "trainer/graph/task_graph.h"

namespace solvent {
namespace {

// Appends the parameters of a GNN's parts. Weights are stored as [inputs, outputs].
struct GnnParts {
  void Linear(const std::string& name, std::int64_t inputs, std::int64_t outputs) const {
    shapes.push_back({absl::StrCat("gnn.", name, ".weight"), {inputs, outputs}, inputs});
    shapes.push_back({absl::StrCat("gnn.", name, ".bias"), {outputs}, inputs});
  }

  void Encoder(const std::string& name, std::int64_t inputs) const {
    Linear(name + ".hidden", inputs, size);
    Linear(name + ".output", size, size);
  }

  void Messages(const std::string& name, v1::GnnLayer layer) const {
    if (layer == v1::GNN_LAYER_GIN) return Encoder(name, size);
    if (layer != v1::GNN_LAYER_BOTH_ENDS) return Linear(name, 2 * size, size);
    for (const char* part : {".from", ".to", ".output"}) Linear(name + part, size, size);
  }

  std::vector<ParameterShape>& shapes;
  std::int64_t size;
};

void AddGnnShapes(const v1::GnnShape& gnn, const GnnParts& add) {
  const FeatureCounts features = CountFeatures(gnn.invariant_features());
  add.Encoder("variables", features.variable);
  add.Encoder("constraints", features.constraint);
  for (int layer = 0; layer < gnn.layers(); ++layer) {
    add.Encoder(absl::StrCat(layer, ".edges"), features.edge);
    add.Messages(absl::StrCat(layer, ".merge_constraints"), gnn.layer());
    add.Messages(absl::StrCat(layer, ".merge_variables"), gnn.layer());
  }
}

}  // namespace

std::int64_t ParameterShape::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::vector<ParameterShape> ParameterShapes(const v1::GraphPredictor& graph,
                                            const v1::JobSpec& spec) {
  const v1::GraphNetworkSpec& network = graph.network();
  const bool finds_sets = spec.has_set_prediction();
  std::vector<ParameterShape> shapes;
  const GnnParts add{shapes, network.embedding_size()};
  std::int64_t width = graph.kept_features_size() + (finds_sets ? kRandomFeatures : 0);
  if (network.gnn_layers() > 0) add.Linear("nodes", std::exchange(width, add.size), add.size);
  for (int layer = 0; layer < network.gnn_layers(); ++layer) {
    add.Linear(absl::StrCat(layer, ".edges"), 1, add.size);
    add.Messages(absl::StrCat(layer, ".merge"), network.gnn_layer());
  }
  if (finds_sets) {
    add.Linear("head", width,
               spec.set_prediction().extension() == v1::EXTENSION_MATRIX ? add.size : 1);
  } else if (network.head() == v1::VALUE_HEAD_NALU) {
    for (const char* name : {"nalu.sign", "nalu.magnitude", "nalu.gate"})
      shapes.push_back({name, {width, 1}, width});
    shapes.push_back({std::string(kGainWeight), {1}});
  } else {
    if (network.head() == v1::VALUE_HEAD_MLP)
      add.Linear("hidden", std::exchange(width, add.size), add.size);
    add.Linear("head", width, 1);
  }
  return shapes;
}

std::vector<ParameterShape> ParameterShapes(const v1::Network& network) {
  const std::int64_t heads = network.shared_head() ? 1 : network.output_scales_size();
  const std::int64_t features = network.feature_means_size();
  const std::int64_t hidden = network.hidden_units();
  const std::int64_t embedding = network.gnn().embedding_size();
  const std::int64_t fan_in = features + hidden + embedding;
  std::vector<ParameterShape> shapes = {{"head.weight", {heads, features + hidden}, fan_in},
                                        {"head.bias", {heads}, fan_in}};
  if (hidden > 0) {
    shapes.push_back({"hidden.weight", {features, hidden}, features});
    shapes.push_back({"hidden.bias", {hidden}, features});
  }
  if (network.has_gnn()) {
    shapes.push_back({"head.embedding_weight", {heads, embedding}, fan_in});
    if (network.gnn().film())
      shapes.push_back({std::string(kGainWeight), {heads, embedding}, fan_in});
    AddGnnShapes(network.gnn(), {shapes, embedding});
  }
  if (!network.second_head()) return shapes;
  // The GNN's parameters stay last.
  shapes.insert(shapes.begin(), {{"head.second.weight", {heads, features + hidden}, fan_in},
                                 {"head.second.bias", {heads}, fan_in}});
  if (network.has_gnn())
    shapes.insert(shapes.begin(), {"head.second.embedding_weight", {heads, embedding}, fan_in});
  return shapes;
}

std::int64_t ParameterCount(std::span<const ParameterShape> shapes) {
  std::int64_t count = 0;
  for (const ParameterShape& shape : shapes) count += shape.size();
  return count;
}

Parameters InitialParameters(std::span<const ParameterShape> shapes, std::uint64_t seed) {
  KeyedRandom random(seed, Purpose::kInitialWeights);
  Parameters parameters;
  for (const ParameterShape& shape : shapes) {
    v1::Parameter& parameter = *parameters.Add();
    parameter.set_name(shape.name);
    parameter.mutable_shape()->Assign(shape.shape.begin(), shape.shape.end());
    const double bound = shape.name == kGainWeight ? 0 : 1 / std::sqrt(shape.fan_in);
    while (parameter.values_size() < shape.size())
      parameter.add_values(static_cast<float>(random.Uniform(-bound, bound)));
  }
  return parameters;
}

absl::Status CheckParameters(const Parameters& parameters, std::span<const ParameterShape> shapes) {
  if (shapes.size() != parameters.size()) {
    return BadInput("there are ", parameters.size(), " parameters; expected ", shapes.size());
  }
  for (int i = 0; i < shapes.size(); ++i) {
    const v1::Parameter& parameter = parameters[i];
    if (parameter.name() != shapes[i].name ||
        !std::ranges::equal(parameter.shape(), shapes[i].shape) ||
        parameter.values_size() != shapes[i].size()) {
      return BadInput("parameters[", i, "] is not ", shapes[i].name, " in the model's shape");
    }
    if (!std::ranges::all_of(parameter.values(),
                             [](float value) { return std::isfinite(value); })) {
      return BadInput(parameter.name(), " is not finite");
    }
  }
  return absl::OkStatus();
}

std::vector<float> FlattenParameters(const Parameters& parameters) {
  std::vector<float> flat;
  for (const v1::Parameter& parameter : parameters)
    flat.insert(flat.end(), parameter.values().begin(), parameter.values().end());
  return flat;
}

std::string BytesOf(const Parameters& parameters) {
  static_assert(std::endian::native == std::endian::little);
  const std::vector<float> flat = FlattenParameters(parameters);
  return {reinterpret_cast<const char*>(flat.data()), flat.size() * sizeof(float)};
}

void SetParameters(std::span<const float> flat, Parameters& parameters) {
  for (v1::Parameter& parameter : parameters) {
    std::ranges::copy(flat.first(parameter.values_size()), parameter.mutable_values()->begin());
    flat = flat.subspan(parameter.values_size());
  }
}

}  // namespace solvent
