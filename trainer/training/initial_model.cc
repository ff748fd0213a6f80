#include "trainer/training/initial_model.h"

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

void RecordJob(const Workload& workload, v1::StoredModel& model) {
  model.set_format_version(kModelFormatVersion);
  *model.mutable_base_task() = workload.family.base()->task();
  *model.mutable_spec() = workload.spec;
  *model.mutable_schema() = workload.data.schema;
}

}  // namespace

v1::StoredModel Architecture(const Workload& workload) {
  const Dataset& data = workload.data;
  const v1::NetworkSpec& network = workload.job().network();
  v1::StoredModel model;
  model.mutable_feature_names()->Assign(data.feature_names.begin(), data.feature_names.end());
  model.mutable_cost_names()->Assign(data.cost_names.begin(), data.cost_names.end());
  model.set_features_per_cost(data.features_per_cost);
  model.set_shared_head(network.heads() == v1::HEADS_SHARED);
  model.set_hidden_units(network.hidden_units());
  model.set_log_link(network.link() == v1::LINK_LOG);
  if (workload.job().method() == v1::METHOD_EXPLICIT) {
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

v1::StoredModel InitialModel(const Workload& workload) {
  if (const auto& earlier = workload.inputs->initial_model) return StartFrom(*earlier, workload);
  const Dataset& data = workload.data;
  v1::StoredModel model = Architecture(workload);
  FeatureScaling scaling{std::vector<double>(data.feature_count(), 0),
                         std::vector<double>(data.feature_count(), 1)};
  std::vector<double> output_scales(data.cost_count(), 1);
  if (workload.job().recipe() != v1::RECIPE_PAPER) {
    scaling = FitFeatureScaling(data, 0, data.feature_rows());
    if (!data.holds_decisions) output_scales = OutputScales(data, model.shared_head());
  }
  model.mutable_feature_means()->Assign(scaling.means.begin(), scaling.means.end());
  model.mutable_feature_scales()->Assign(scaling.scales.begin(), scaling.scales.end());
  model.mutable_output_scales()->Assign(output_scales.begin(), output_scales.end());
  RecordJob(workload, model);
  InitializeParameters(workload.spec.seed(), model);
  return model;
}

v1::StoredModel StartFrom(v1::StoredModel model, const Workload& workload) {
  if (model.shared_head() && model.features_per_cost())
    model = WithCosts(std::move(model), workload.data.cost_names);
  model.clear_regression();
  RecordJob(workload, model);
  const v1::StoredModel wanted = Architecture(workload);
  return wanted.has_gnn() && !model.has_gnn() ? WithGnn(model, wanted.gnn(), workload.spec.seed())
                                              : model;
}

}  // namespace solvent
