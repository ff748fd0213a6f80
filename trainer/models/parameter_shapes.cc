#include "trainer/models/parameter_shapes.h"

#include <functional>
#include <numeric>

#include "absl/strings/str_cat.h"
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

std::vector<ParameterShape> GraphNetworkShapes(const v1::StoredModel& model) {
  const v1::GraphNetworkSpec& network = model.graph().network();
  const bool finds_sets = model.spec().has_set_prediction();
  std::vector<ParameterShape> shapes;
  const GnnParts add{shapes, network.embedding_size()};
  std::int64_t width = model.graph().kept_features_size() + (finds_sets ? kRandomFeatures : 0);
  if (network.gnn_layers() > 0) add.Linear("nodes", std::exchange(width, add.size), add.size);
  for (int layer = 0; layer < network.gnn_layers(); ++layer) {
    add.Linear(absl::StrCat(layer, ".edges"), 1, add.size);
    add.Messages(absl::StrCat(layer, ".merge"), network.gnn_layer());
  }
  if (finds_sets) {
    add.Linear("head", width,
               model.spec().set_prediction().extension() == v1::EXTENSION_MATRIX ? add.size : 1);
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

}  // namespace

std::int64_t ParameterShape::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::vector<ParameterShape> ParameterShapes(const v1::StoredModel& model) {
  if (model.has_graph()) return GraphNetworkShapes(model);
  const std::int64_t heads = model.shared_head() ? 1 : model.cost_names_size();
  const std::int64_t features = model.feature_names_size();
  const std::int64_t hidden = model.hidden_units();
  const std::int64_t embedding = model.gnn().embedding_size();
  const std::int64_t fan_in = features + hidden + embedding;
  std::vector<ParameterShape> shapes = {{"head.weight", {heads, features + hidden}, fan_in},
                                        {"head.bias", {heads}, fan_in}};
  if (hidden > 0) {
    shapes.push_back({"hidden.weight", {features, hidden}, features});
    shapes.push_back({"hidden.bias", {hidden}, features});
  }
  if (model.has_gnn()) {
    shapes.push_back({"head.embedding_weight", {heads, embedding}, fan_in});
    if (model.gnn().film())
      shapes.push_back({std::string(kGainWeight), {heads, embedding}, fan_in});
    AddGnnShapes(model.gnn(), {shapes, embedding});
  }
  return shapes;
}

std::int64_t ParameterCount(const v1::StoredModel& model) {
  std::int64_t count = 0;
  for (const ParameterShape& shape : ParameterShapes(model)) count += shape.size();
  return count;
}

}  // namespace solvent
