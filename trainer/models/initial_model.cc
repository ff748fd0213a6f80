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

void RecordProblem(const ProblemData& problem, v1::StoredModel& model) {
  model.set_format_version(kModelFormatVersion);
  *model.mutable_base_task() = problem.tasks->base()->task();
  *model.mutable_schema() = problem.data.schema;
}

// Fits a trained model to a new problem, and gives it a GNN if it should have one and has none.
v1::StoredModel StartFrom(v1::StoredModel model, const ModelSettings& settings,
                          const ProblemData& problem) {
  if (model.shared_head() && model.features_per_cost())
    model = WithCosts(std::move(model), problem.data.cost_names);
  model.clear_regression();
  model.clear_baselines();
  // A correction that was not kept has zero weights, and so starts where the average is.
  if (model.has_average() && model.average().correction_share() == 0)
    model.mutable_average()->set_correction_share(1);
  RecordProblem(problem, model);
  if (!settings.sees_task || model.has_gnn()) return model;
  return WithGnn(model, Architecture(settings, problem.data).gnn(), settings.seed);
}

}  // namespace

v1::StoredModel Architecture(const ModelSettings& settings, const Dataset& data) {
  const v1::NetworkSpec& network = settings.network;
  v1::StoredModel model;
  model.mutable_feature_names()->Assign(data.feature_names.begin(), data.feature_names.end());
  model.mutable_cost_names()->Assign(data.cost_names.begin(), data.cost_names.end());
  model.set_features_per_cost(data.features_per_cost);
  model.set_shared_head(network.heads() == v1::HEADS_SHARED);
  model.set_hidden_units(network.hidden_units());
  model.set_log_link(network.link() == v1::LINK_LOG);
  if (settings.sees_task) {
    model.mutable_gnn()->set_film(network.conditioning() == v1::CONDITIONING_FILM);
    model.mutable_gnn()->set_invariant_features(network.graph_features() ==
                                                v1::GRAPH_FEATURES_INVARIANT);
    model.mutable_gnn()->set_embedding_size(network.embedding_size());
    model.mutable_gnn()->set_layers(network.gnn_layers());
    model.mutable_gnn()->set_layer(network.gnn_layer());
    model.mutable_gnn()->set_aggregation(network.aggregation());
  }
  return model;
}

v1::StoredModel InitialModel(const ModelSettings& settings, const ProblemData& problem,
                             const v1::StoredModel* earlier) {
  if (earlier != nullptr) return StartFrom(*earlier, settings, problem);
  const Dataset& data = problem.data;
  v1::StoredModel model = Architecture(settings, data);
  FeatureScaling scaling{std::vector<double>(data.feature_count(), 0),
                         std::vector<double>(data.feature_count(), 1)};
  std::vector<double> output_scales(data.cost_count(), 1);
  if (settings.rescales) {
    scaling = FitFeatureScaling(data, 0, data.feature_rows());
    if (!data.holds_decisions) output_scales = OutputScales(data, model.shared_head());
  }
  model.mutable_feature_means()->Assign(scaling.means.begin(), scaling.means.end());
  model.mutable_feature_scales()->Assign(scaling.scales.begin(), scaling.scales.end());
  model.mutable_output_scales()->Assign(output_scales.begin(), output_scales.end());
  RecordProblem(problem, model);
  InitializeParameters(settings.seed, model);
  return model;
}

v1::StoredModel InitialCorrection(const ModelSettings& settings, const ProblemData& problem) {
  v1::StoredModel model = InitialModel(settings, problem);
  model.mutable_average()->set_correction_share(1);
  for (v1::Parameter& parameter : *model.mutable_parameters()) {
    if (parameter.name().starts_with("head.")) std::ranges::fill(*parameter.mutable_values(), 0);
  }
  // Adam moves all weights at one pace, so a rare label that was scaled up would outweigh the rest.
  for (int f = 0; f < model.feature_means_size(); ++f) {
    const double mean = model.feature_means(f);
    const bool is_label =
        std::abs(std::pow(model.feature_scales(f), 2) - mean * (1 - mean)) < 1e-4 * mean;
    if (is_label) model.set_feature_scales(f, 0.5);
  }
  return model;
}

}  // namespace solvent
