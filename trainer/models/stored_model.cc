#include "trainer/models/stored_model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "common/keyed_random.h"
#include "common/milp.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/forecasters/checks.h"
#include "trainer/models/model_migration.h"
#include "trainer/models/scenarios.h"

namespace solvent {
namespace {

absl::Status CheckParameters(const v1::StoredModel& model) {
  const std::vector<ParameterShape> shapes = ParameterShapes(model);
  if (shapes.size() != model.parameters_size()) {
    return BadInput("there are ", model.parameters_size(), " parameters; expected ", shapes.size());
  }
  for (int i = 0; i < shapes.size(); ++i) {
    const v1::Parameter& parameter = model.parameters(i);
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

absl::Status CheckGraphModel(const v1::StoredModel& model) {
  const v1::GraphShape& shape = model.graph();
  if (!model.spec().has_value_prediction() && !model.spec().has_set_prediction())
    return BadInput("the model does not say what it predicts");
  if (model.spec().has_set_prediction())
    SOLVENT_RETURN_IF_ERROR(CheckSetChoices(model.spec().set_prediction()));
  SOLVENT_RETURN_IF_ERROR(CheckGraphNetwork(shape.network()));
  if (shape.kept_features().empty()) return BadInput("kept_features is empty");
  for (const int feature : shape.kept_features())
    SOLVENT_RETURN_IF_ERROR(CheckRange("kept_features", feature, 0, shape.feature_count() - 1.0));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("feature_scales", View(shape.feature_scales()),
                                       shape.kept_features_size(), true));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("edge_scale and value_scale",
                                       {{shape.edge_scale(), shape.value_scale()}}, 2, true));
  return CheckParameters(model);
}

absl::Status CheckTaskSample(const v1::TaskSample& sample) {
  for (const v1::Task& task : sample.tasks()) SOLVENT_RETURN_IF_ERROR(ValidateTask(task));
  return CheckNumbers("nearest_distances", View(sample.nearest_distances()),
                      sample.tasks_size() > 1 ? sample.tasks_size() : 0, false);
}

absl::Status CheckFeatureRanges(const v1::FeatureRanges& ranges, int features) {
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("lows", View(ranges.lows()), features, false));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("highs", View(ranges.highs()), features, false));
  if (std::ranges::equal(ranges.lows(), ranges.highs(), std::less_equal())) return absl::OkStatus();
  return BadInput("a low is above its high");
}

absl::Status CheckRegression(const v1::StoredModel& model) {
  const v1::StoredModel& regression = model.regression();
  if (regression.has_regression() || regression.kind_case() != v1::StoredModel::KIND_NOT_SET ||
      regression.features_per_cost() != model.features_per_cost() ||
      (model.shared_head() && model.features_per_cost() && !regression.shared_head()) ||
      !std::ranges::equal(regression.feature_names(), model.feature_names()) ||
      !std::ranges::equal(regression.cost_names(), model.cost_names())) {
    return BadInput("it does not have the model's features and costs");
  }
  return ValidateStoredModel(regression);
}

}  // namespace

v1::NetworkSpec NetworkOf(const v1::StoredModel& model) {
  v1::NetworkSpec network;
  network.set_heads(model.shared_head() ? v1::HEADS_SHARED : v1::HEADS_PER_COST);
  network.set_hidden_units(model.hidden_units());
  network.set_link(model.log_link() ? v1::LINK_LOG : v1::LINK_IDENTITY);
  if (!model.has_gnn()) return network;
  const v1::GnnShape& gnn = model.gnn();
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

absl::Status CheckLayerChoice(v1::GnnLayer layer, v1::Aggregation aggregation) {
  if (!v1::GnnLayer_IsValid(layer)) return BadInput("unknown gnn_layer ", layer);
  if (!v1::Aggregation_IsValid(aggregation)) return BadInput("unknown aggregation ", aggregation);
  return absl::OkStatus();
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

void InitializeParameters(std::uint64_t seed, v1::StoredModel& model) {
  KeyedRandom random(seed, Purpose::kInitialWeights);
  std::vector<float> flat;
  for (const ParameterShape& shape : ParameterShapes(model)) {
    const double bound = shape.name == kGainWeight ? 0 : 1 / std::sqrt(shape.fan_in);
    std::generate_n(std::back_inserter(flat), shape.size(),
                    [&] { return static_cast<float>(random.Uniform(-bound, bound)); });
  }
  SetParameters(flat, model);
}

v1::StoredModel WithGnn(const v1::StoredModel& model, const v1::GnnShape& gnn, std::uint64_t seed) {
  v1::StoredModel grown = model;
  *grown.mutable_gnn() = gnn;
  InitializeParameters(seed, grown);
  // The new parameters follow the old, and the embedding's weights are the first of them.
  std::ranges::copy(model.parameters(), grown.mutable_parameters()->begin());
  std::ranges::fill(*grown.mutable_parameters(model.parameters_size())->mutable_values(), 0);
  return grown;
}

std::vector<float> FlattenParameters(const v1::StoredModel& model) {
  std::vector<float> flat;
  for (const v1::Parameter& parameter : model.parameters()) {
    flat.insert(flat.end(), parameter.values().begin(), parameter.values().end());
  }
  return flat;
}

void SetParameters(std::span<const float> flat, v1::StoredModel& model) {
  model.clear_parameters();
  for (const ParameterShape& shape : ParameterShapes(model)) {
    v1::Parameter& parameter = *model.add_parameters();
    parameter.set_name(shape.name);
    parameter.mutable_shape()->Assign(shape.shape.begin(), shape.shape.end());
    parameter.mutable_values()->Assign(flat.begin(), flat.begin() + shape.size());
    flat = flat.subspan(shape.size());
  }
}

v1::StoredModel WithCosts(v1::StoredModel model, std::span<const std::string> cost_names) {
  model.mutable_cost_names()->Assign(cost_names.begin(), cost_names.end());
  const double scale = model.output_scales(0);
  model.mutable_output_scales()->Resize(static_cast<int>(cost_names.size()), scale);
  model.clear_base_task();
  if (model.has_regression())
    *model.mutable_regression() = WithCosts(std::move(*model.mutable_regression()), cost_names);
  return model;
}

std::string WeightsSha256(const v1::StoredModel& model) {
  static_assert(std::endian::native == std::endian::little);
  const std::vector<float> flat = FlattenParameters(model);
  std::string bytes(reinterpret_cast<const char*>(flat.data()), flat.size() * sizeof(float));
  if (model.has_average()) {
    v1::Average average = model.average();
    // The spelling of a name is no weight.
    average.mutable_stand_in()->clear_known_costs();
    for (v1::Forecaster& forecaster : *average.mutable_forecasters())
      forecaster.clear_known_costs();
    average.AppendToString(&bytes);
  }
  if (model.has_scenarios()) model.scenarios().AppendToString(&bytes);
  return Sha256Hex(bytes);
}

absl::Status ValidateStoredModel(const v1::StoredModel& model) {
  if (model.format_version() > kModelFormatVersion) {
    return BadInput("the model has format version ", model.format_version(),
                    ", from a newer Solvent; this one reads up to ", kModelFormatVersion);
  }
  if (model.has_graph() && model.has_regression())
    return BadInput("a model of values or sets has no regression");
  if (model.has_graph()) return CheckGraphModel(model);
  if (model.format_version() < 1 || model.cost_names().empty() || model.feature_names().empty()) {
    return BadInput("the model has no format version, costs or features");
  }
  const int features = model.feature_names_size();
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("feature_means", View(model.feature_means()), features, false));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("feature_scales", View(model.feature_scales()), features, true));
  SOLVENT_RETURN_IF_ERROR(
      CheckNumbers("output_scales", View(model.output_scales()), model.cost_names_size(), true));
  SOLVENT_RETURN_IF_ERROR(CheckRange("hidden_units", model.hidden_units(), 0, kMostHiddenUnits));
  if (model.has_gnn()) {
    SOLVENT_RETURN_IF_ERROR(
        CheckRange("gnn.embedding_size", model.gnn().embedding_size(), 1, 1024));
    SOLVENT_RETURN_IF_ERROR(CheckRange("gnn.layers", model.gnn().layers(), 1, 16));
    SOLVENT_RETURN_IF_ERROR(CheckLayerChoice(model.gnn().layer(), model.gnn().aggregation()));
  }
  SOLVENT_RETURN_IF_ERROR(Within("training_tasks", CheckTaskSample(model.training_tasks())));
  if (model.has_regression()) SOLVENT_RETURN_IF_ERROR(Within("regression", CheckRegression(model)));
  if (model.has_average()) {
    if (model.log_link()) return BadInput("a network that corrects an average has no log link");
    SOLVENT_RETURN_IF_ERROR(Within("average", CheckAverage(model.average(), model)));
  }
  if (model.has_scenarios())
    SOLVENT_RETURN_IF_ERROR(Within("scenarios", CheckScenarios(model.scenarios(), model)));
  if (model.has_baselines())
    SOLVENT_RETURN_IF_ERROR(Within("baselines", CheckBaselines(model.baselines(), model)));
  if (model.has_feature_ranges()) {
    SOLVENT_RETURN_IF_ERROR(
        Within("feature_ranges", CheckFeatureRanges(model.feature_ranges(), features)));
  }
  if (!std::ranges::is_sorted(model.sample_fingerprints()))
    return BadInput("sample_fingerprints must rise");
  if (model.has_base_task()) {
    SOLVENT_RETURN_IF_ERROR(Within("base_task", ValidateTask(model.base_task())));
    SOLVENT_RETURN_IF_ERROR(CheckRange("base_task's cost_count",
                                       model.base_task().cost_map().cost_count(),
                                       model.cost_names_size(), model.cost_names_size()));
  }
  return CheckParameters(model);
}

absl::StatusOr<v1::StoredModel> ParseStoredModel(std::string_view bytes) {
  v1::StoredModel model;
  if (!model.ParseFromString(bytes)) return BadInput("the file is not a Solvent model");
  SOLVENT_RETURN_IF_ERROR(ValidateStoredModel(model));
  if (!model.has_graph()) CompleteSchema(model);
  return model;
}

}  // namespace solvent
