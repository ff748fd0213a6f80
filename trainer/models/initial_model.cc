#include "trainer/models/initial_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "trainer/models/feature_scaling.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

// Each cost's mean magnitude or, under a shared head, their common mean: separate scales would
// make one head mean different things for different costs.
std::vector<double> OutputScales(const Dataset& data, bool shared_head) {
  std::vector<double> counts(data.cost_count());
  for (const int sample : data.train) {
    for (int k = 0; k < counts.size(); ++k) counts[k] += data.Has(sample, k) ? 1 : 0;
  }
  std::vector<double> scales(data.cost_count());
  for (const int sample : data.train) {
    for (int k = 0; k < scales.size(); ++k) {
      if (data.Has(sample, k)) scales[k] += std::abs(data.Costs(sample)[k]) / counts[k];
    }
  }
  const auto seen = static_cast<double>(std::ssize(counts) - std::ranges::count(counts, 0));
  const double common = std::accumulate(scales.begin(), scales.end(), 0.0) / seen;
  for (double& scale : scales) {
    if (shared_head || scale == 0) scale = common > 0 ? common : 1;
  }
  return scales;
}

v1::Network NewNetwork(const ModelSettings& settings, const Dataset& data) {
  v1::Network network = Architecture(settings, data);
  if (settings.rescales) {
    const FeatureScaling scaling = FitFeatureScaling(data);
    network.mutable_feature_means()->Assign(scaling.means.begin(), scaling.means.end());
    network.mutable_feature_scales()->Assign(scaling.scales.begin(), scaling.scales.end());
  }
  if (settings.rescales && !data.holds_decisions) {
    const std::vector<double> scales = OutputScales(data, network.shared_head());
    network.mutable_output_scales()->Assign(scales.begin(), scales.end());
  }
  *network.mutable_parameters() = InitialParameters(ParameterShapes(network), settings.seed);
  return network;
}

v1::Network AsCorrection(v1::Network network) {
  for (v1::Parameter& parameter : *network.mutable_parameters()) {
    if (parameter.name().starts_with("head.")) std::ranges::fill(*parameter.mutable_values(), 0);
  }
  // Adam moves all weights at one pace, so a rare label that was scaled up would outweigh the rest.
  for (int f = 0; f < network.feature_means_size(); ++f) {
    const double mean = network.feature_means(f);
    const bool is_label =
        std::abs(std::pow(network.feature_scales(f), 2) - mean * (1 - mean)) < 1e-4 * mean;
    if (is_label) network.set_feature_scales(f, 0.5);
  }
  return network;
}

// The new GNN has no effect yet, so that the network predicts what it did.
void AddGnn(const v1::GnnShape& gnn, std::uint64_t seed, v1::Network& network) {
  *network.mutable_gnn() = gnn;
  Parameters grown = InitialParameters(ParameterShapes(network), seed);
  // The new parameters follow the old, and the embedding's weights are the first of them.
  std::ranges::copy(network.parameters(), grown.begin());
  std::ranges::fill(*grown[network.parameters_size()].mutable_values(), 0);
  *network.mutable_parameters() = std::move(grown);
}

// Fits a trained model to a new problem, and gives it a GNN if it should have one and has none.
v1::StoredModel StartFrom(v1::StoredModel model, const ModelSettings& settings,
                          const ProblemData& problem) {
  const bool shared_head = model.inputs().shared_head();
  if (TakesAnyCosts(model.inputs())) model = WithCosts(std::move(model), problem.data.cost_names);
  *model.mutable_inputs() = EmptyModel(problem, shared_head).inputs();
  model.clear_baselines();
  model.clear_forecast();
  model.clear_distribution();
  model.clear_rival();
  if (settings.sees_task && !PartsOf(model).network->has_gnn())
    AddGnn(Architecture(settings, problem.data).gnn(), settings.seed, MutableNetworkOf(model));
  return model;
}

}  // namespace

v1::Network Architecture(const ModelSettings& settings, const Dataset& data) {
  const v1::NetworkSpec& spec = settings.network;
  v1::Network network;
  network.mutable_feature_means()->Resize(data.feature_count(), 0);
  network.mutable_feature_scales()->Resize(data.feature_count(), 1);
  network.mutable_output_scales()->Resize(data.cost_count(), 1);
  network.set_shared_head(spec.heads() == v1::HEADS_SHARED);
  network.set_hidden_units(spec.hidden_units());
  network.set_log_link(spec.link() == v1::LINK_LOG);
  if (!settings.sees_task) return network;
  v1::GnnShape& gnn = *network.mutable_gnn();
  gnn.set_film(spec.conditioning() == v1::CONDITIONING_FILM);
  gnn.set_invariant_features(spec.graph_features() == v1::GRAPH_FEATURES_INVARIANT);
  gnn.set_embedding_size(spec.embedding_size());
  gnn.set_layers(spec.gnn_layers());
  gnn.set_layer(spec.gnn_layer());
  gnn.set_aggregation(spec.aggregation());
  return network;
}

v1::StoredModel EmptyModel(const ProblemData& problem, bool shared_head) {
  const Dataset& data = problem.data;
  v1::StoredModel model;
  model.set_format_version(kModelFormatVersion);
  v1::Inputs& inputs = *model.mutable_inputs();
  inputs.mutable_feature_names()->Assign(data.feature_names.begin(), data.feature_names.end());
  inputs.mutable_cost_names()->Assign(data.cost_names.begin(), data.cost_names.end());
  inputs.set_features_per_cost(data.features_per_cost);
  inputs.set_shared_head(shared_head);
  *inputs.mutable_schema() = data.schema;
  *inputs.mutable_base_task() = problem.tasks->base()->task();
  return model;
}

v1::StoredModel InitialModel(const ModelSettings& settings, const ProblemData& problem,
                             const v1::StoredModel* earlier) {
  if (earlier != nullptr) return StartFrom(*earlier, settings, problem);
  v1::StoredModel model = EmptyModel(problem, settings.network.heads() == v1::HEADS_SHARED);
  *model.mutable_network_alone()->mutable_network() = NewNetwork(settings, problem.data);
  return model;
}

v1::StoredModel InitialCorrection(const ModelSettings& settings, const ProblemData& problem) {
  v1::StoredModel model = EmptyModel(problem, settings.network.heads() == v1::HEADS_SHARED);
  model.mutable_corrected()->set_share(1);
  *model.mutable_corrected()->mutable_network() = AsCorrection(NewNetwork(settings, problem.data));
  return model;
}

v1::Network InitialTuning(const ModelSettings& settings, const Dataset& data) {
  v1::Network network = NewNetwork(settings, data);
  network.set_second_head(true);
  std::ranges::fill(*network.mutable_output_scales(), 1);
  *network.mutable_parameters() = InitialParameters(ParameterShapes(network), settings.seed);
  return AsCorrection(std::move(network));
}

}  // namespace solvent
