#include "trainer/models/stored_model.h"

#include <algorithm>
#include <functional>

#include "common/milp.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/carry/check_carrying.h"
#include "trainer/models/distribution/checks.h"
#include "trainer/models/distribution/distribution.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/model_migration.h"

namespace solvent {
namespace {

absl::Status CheckGraphModel(const v1::StoredModel& model) {
  if (model.has_forecast() || model.policy_case() != v1::StoredModel::POLICY_NOT_SET)
    return BadInput("a model of values or sets has no forecast and no policy");
  const v1::GraphPredictor& shape = model.graph();
  const v1::JobSpec& spec = model.provenance().spec();
  if (!spec.has_value_prediction() && !spec.has_set_prediction())
    return BadInput("the model does not say what it predicts");
  if (spec.has_set_prediction()) SOLVENT_RETURN_IF_ERROR(CheckSetChoices(spec.set_prediction()));
  SOLVENT_RETURN_IF_ERROR(CheckGraphNetwork(shape.network()));
  if (shape.kept_features().empty()) return BadInput("kept_features is empty");
  for (const int feature : shape.kept_features())
    SOLVENT_RETURN_IF_ERROR(CheckRange("kept_features", feature, 0, shape.feature_count() - 1.0));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("feature_scales", View(shape.feature_scales()),
                                       shape.kept_features_size(), true));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("edge_scale and value_scale",
                                       {{shape.edge_scale(), shape.value_scale()}}, 2, true));
  return CheckParameters(shape.parameters(), ParameterShapes(shape, spec));
}

absl::Status CheckTaskSample(const v1::TaskSample& sample) {
  for (const v1::Task& task : sample.tasks()) SOLVENT_RETURN_IF_ERROR(ValidateTask(task));
  return CheckNumbers("nearest_distances", View(sample.nearest_distances()),
                      sample.tasks_size() > 1 ? sample.tasks_size() : 0, false);
}

absl::Status CheckFeatureRanges(const v1::FeatureRanges& ranges, int features) {
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("lows", View(ranges.lows()), features, false));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("highs", View(ranges.highs()), features, false));
  for (const auto* sizes : {&ranges.sizes(), &ranges.small_sizes()}) {
    SOLVENT_RETURN_IF_ERROR(
        CheckNumbers("sizes", View(*sizes), ranges.sizes().empty() ? 0 : features, false));
  }
  if (std::ranges::equal(ranges.lows(), ranges.highs(), std::less_equal())) return absl::OkStatus();
  return BadInput("a low is above its high");
}

absl::Status CheckProvenance(const v1::Provenance& provenance, int features) {
  SOLVENT_RETURN_IF_ERROR(Within("training_tasks", CheckTaskSample(provenance.training_tasks())));
  if (!std::ranges::is_sorted(provenance.sample_fingerprints()) ||
      !std::ranges::is_sorted(provenance.sample_keys()))
    return BadInput("sample_fingerprints and sample_keys must rise");
  if (!provenance.has_feature_ranges()) return absl::OkStatus();
  return Within("feature_ranges", CheckFeatureRanges(provenance.feature_ranges(), features));
}

absl::Status CheckInputs(const v1::Inputs& inputs) {
  const int costs = inputs.cost_names_size();
  if (costs == 0 || inputs.feature_names().empty())
    return BadInput("the model has no costs or features");
  if (!inputs.has_base_task()) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(Within("base_task", ValidateTask(inputs.base_task())));
  return CheckRange("base_task's cost_count", inputs.base_task().cost_map().cost_count(), costs,
                    costs);
}

void ClearCostNames(v1::Forecaster& forecaster) {
  forecaster.clear_known_costs();
  if (forecaster.has_row_for_each_sample())
    ClearCostNames(*forecaster.mutable_row_for_each_sample()->mutable_for_other_costs());
}

void ClearCostNames(v1::Forecast& forecast) {
  ClearCostNames(*forecast.mutable_stand_in());
  if (forecast.has_for_new_series()) ClearCostNames(*forecast.mutable_for_new_series());
  for (v1::Forecaster& forecaster : *forecast.mutable_forecasters()) ClearCostNames(forecaster);
}

void ClearCostNames(v1::Distribution& distribution) {
  ClearCostNames(*distribution.mutable_spread());
  ClearCostNames(*distribution.mutable_quantiles()->mutable_low());
  ClearCostNames(*distribution.mutable_quantiles()->mutable_high());
}

}  // namespace

v1::NetworkSpec NetworkOf(const v1::StoredModel& model) {
  const v1::Network* own = PartsOf(model).network;
  const v1::Network& stored = own != nullptr ? *own : v1::Network::default_instance();
  v1::NetworkSpec network;
  network.set_heads(model.inputs().shared_head() ? v1::HEADS_SHARED : v1::HEADS_PER_COST);
  network.set_hidden_units(stored.hidden_units());
  network.set_link(stored.log_link() ? v1::LINK_LOG : v1::LINK_IDENTITY);
  if (!stored.has_gnn()) return network;
  const v1::GnnShape& gnn = stored.gnn();
  network.set_embedding_size(gnn.embedding_size());
  network.set_gnn_layers(gnn.layers());
  network.set_conditioning(gnn.film() ? v1::CONDITIONING_FILM : v1::CONDITIONING_ADD);
  network.set_graph_features(gnn.invariant_features() ? v1::GRAPH_FEATURES_INVARIANT
                                                      : v1::GRAPH_FEATURES_PAPER);
  network.set_gnn_layer(gnn.layer() == v1::GNN_LAYER_UNSPECIFIED ? v1::GNN_LAYER_PAPER
                                                                 : gnn.layer());
  network.set_aggregation(gnn.aggregation() == v1::AGGREGATION_UNSPECIFIED ? v1::AGGREGATION_MEAN
                                                                           : gnn.aggregation());
  return network;
}

absl::Status CheckGraphNetwork(const v1::GraphNetworkSpec& network) {
  SOLVENT_RETURN_IF_ERROR(CheckLayerChoice(network.gnn_layer(), network.aggregation()));
  if (!v1::Aggregation_IsValid(network.readout()))
    return BadInput("unknown readout ", network.readout());
  if (!v1::ValueHead_IsValid(network.head())) return BadInput("unknown head ", network.head());
  SOLVENT_RETURN_IF_ERROR(CheckRange("embedding_size", network.embedding_size(), 1, 1024));
  return CheckRange("gnn_layers", network.gnn_layers(), 0, 16);
}

absl::Status CheckSetChoices(const v1::SetPrediction& job) {
  if (!v1::Extension_IsValid(job.extension()))
    return BadInput("unknown extension ", job.extension());
  if (!v1::SetFunction_IsValid(job.set_function()))
    return BadInput("unknown set_function ", job.set_function());
  SOLVENT_RETURN_IF_ERROR(CheckRange("set_size", job.set_size(), 1, 1000));
  return CheckRange("draws", job.draws(), 1, 1000);
}

v1::StoredModel WithCosts(v1::StoredModel model, std::span<const std::string> cost_names) {
  const auto move = [&](v1::Distribution& distribution) {
    distribution = ForCosts(distribution, model.inputs().cost_names(), cost_names);
  };
  if (model.inputs().features_per_cost()) {
    if (model.has_distribution()) move(*model.mutable_distribution());
    if (model.has_rival()) move(*model.mutable_rival()->mutable_distribution());
  }
  model.mutable_inputs()->mutable_cost_names()->Assign(cost_names.begin(), cost_names.end());
  model.mutable_inputs()->clear_base_task();
  const auto resize = [&](v1::Network& network) {
    const double scale = network.output_scales(0);
    network.mutable_output_scales()->Resize(static_cast<int>(cost_names.size()), scale);
  };
  if (PartsOf(model).network != nullptr) resize(MutableNetworkOf(model));
  for (int i = 0; i < model.forecast().forecasters_size(); ++i) {
    v1::Forecaster& forecaster = *model.mutable_forecast()->mutable_forecasters(i);
    if (forecaster.has_network()) resize(*forecaster.mutable_network());
  }
  return model;
}

std::string WeightsSha256(const v1::StoredModel& model) {
  const PolicyParts parts = PartsOf(model);
  if (parts.mixture == nullptr)
    return Sha256Hex(
        BytesOf(model.has_graph() ? model.graph().parameters() : parts.network->parameters()));
  v1::StoredModel learned = model;
  learned.clear_inputs();
  learned.clear_baselines();
  learned.clear_provenance();
  // The spelling of a name is no weight.
  ClearCostNames(*learned.mutable_forecast());
  learned.clear_rival();
  if (!learned.has_scenarios()) learned.clear_distribution();
  if (learned.has_distribution()) ClearCostNames(*learned.mutable_distribution());
  return Sha256Hex(learned.SerializeAsString());
}

absl::Status ValidateStoredModel(const v1::StoredModel& model) {
  if (model.format_version() > kModelFormatVersion) {
    return BadInput("the model has format version ", model.format_version(),
                    ", from a newer Solvent; this one reads up to ", kModelFormatVersion);
  }
  if (model.format_version() < 1) return BadInput("the model has no format version");
  if (model.has_graph()) return CheckGraphModel(model);
  const v1::Inputs& inputs = model.inputs();
  SOLVENT_RETURN_IF_ERROR(CheckInputs(inputs));
  if (model.has_forecast())
    SOLVENT_RETURN_IF_ERROR(Within("forecast", CheckForecast(model.forecast(), inputs)));
  if (model.has_distribution()) {
    if (!model.has_forecast()) return BadInput("`distribution` needs a forecast");
    SOLVENT_RETURN_IF_ERROR(
        Within("distribution", CheckDistribution(model.distribution(), inputs)));
  }
  SOLVENT_RETURN_IF_ERROR(Within("policy", CheckPolicy(model)));
  if (model.has_carrying() && !model.has_forecast()) return BadInput("`carrying` needs a forecast");
  SOLVENT_RETURN_IF_ERROR(Within("carrying", CheckCarrying(model.carrying(), inputs)));
  if (model.has_baselines())
    SOLVENT_RETURN_IF_ERROR(Within("baselines", CheckBaselines(model.baselines(), inputs)));
  if (model.has_rival()) SOLVENT_RETURN_IF_ERROR(Within("rival", CheckRival(model)));
  return CheckProvenance(model.provenance(), inputs.feature_names_size());
}

absl::StatusOr<v1::StoredModel> ParseStoredModel(std::string_view bytes) {
  v1::StoredModel model;
  if (!model.ParseFromString(bytes)) return BadInput("the file is not a Solvent model");
  if (model.format_version() >= 1 && model.format_version() < kModelFormatVersion) {
    SOLVENT_ASSIGN_OR_RETURN(model, ReadEarlierModel(bytes));
  }
  SOLVENT_RETURN_IF_ERROR(ValidateStoredModel(model));
  if (!model.has_graph()) CompleteSchema(*model.mutable_inputs());
  return model;
}

}  // namespace solvent
