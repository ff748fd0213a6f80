#include "trainer/kinds/graphs/graph_job.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/validation.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

absl::Status CompleteGraphNetwork(v1::GraphNetworkSpec& network) {
  if (!network.has_embedding_size()) network.set_embedding_size(32);
  if (!network.has_gnn_layers()) network.set_gnn_layers(3);
  if (network.gnn_layer() == v1::GNN_LAYER_UNSPECIFIED) network.set_gnn_layer(v1::GNN_LAYER_GIN);
  if (network.aggregation() == v1::AGGREGATION_UNSPECIFIED)
    network.set_aggregation(v1::AGGREGATION_SUM);
  if (network.readout() == v1::AGGREGATION_UNSPECIFIED) network.set_readout(network.aggregation());
  if (network.head() == v1::VALUE_HEAD_UNSPECIFIED) network.set_head(v1::VALUE_HEAD_MLP);
  return CheckGraphNetwork(network);
}

absl::Status CompleteGraphTraining(v1::GraphTrainingSpec& training) {
  if (!training.has_epochs()) training.set_epochs(50);
  if (!training.has_batch_size()) training.set_batch_size(32);
  if (!training.has_learning_rate()) training.set_learning_rate(0.005);
  SOLVENT_RETURN_IF_ERROR(CheckRange("epochs", training.epochs(), 1, 100'000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("batch_size", training.batch_size(), 1, 1'000'000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("learning_rate", training.learning_rate(), 1e-12, 10));
  return CheckRange("max_seconds", training.max_seconds(), 0, 1e9);
}

// Features are scaled but not centred, which keeps products products. Those that never change
// say nothing, and a zero would swamp the logarithms of an arithmetic unit.
void FitPreprocessing(GraphJob& job) {
  std::vector<AttributedGraph> graphs;
  graphs.reserve(job.train.size());
  for (const Instance& instance : job.train) graphs.push_back(instance.graph);
  const GraphScales scales(graphs);
  v1::GraphPredictor& shape = *job.model.mutable_graph();
  job.model.set_format_version(kModelFormatVersion);
  shape.set_feature_count(graphs[0].width());
  shape.set_edge_scale(scales.edges);
  shape.set_value_scale(1);
  for (int f = 0; f < shape.feature_count(); ++f) {
    const auto differs = [&](const AttributedGraph& graph) {
      return std::ranges::any_of(std::views::iota(0, graph.nodes()), [&](int node) {
        return graph.features(node)[f] != graphs[0].features(0)[f];
      });
    };
    const bool last_chance = shape.kept_features().empty() && f + 1 == shape.feature_count();
    if (!last_chance && std::ranges::none_of(graphs, differs)) continue;
    shape.add_kept_features(f);
    shape.add_feature_scales(scales.features[f]);
  }
}

}  // namespace

absl::Status CompleteGraphSpecs(v1::GraphNetworkSpec& network, v1::GraphTrainingSpec& training,
                                const v1::SolveOptions& solves) {
  SOLVENT_RETURN_IF_ERROR(Within("network", CompleteGraphNetwork(network)));
  SOLVENT_RETURN_IF_ERROR(Within("solves", ValidateSolveOptions(solves)));
  return Within("training", CompleteGraphTraining(training));
}

absl::Status LoadGraphProblem(const v1::GraphProblem& problem, const FileReader& files,
                              const ResourceLimits& limits, GraphJob& job) {
  if (problem.problem() == v1::SET_PROBLEM_UNSPECIFIED ||
      !v1::SetProblem_IsValid(problem.problem()))
    return BadInput(
        "graphs.problem must be SET_PROBLEM_MAX_CLIQUE or SET_PROBLEM_MAX_INDEPENDENT_SET");
  if (problem.files().empty()) return BadInput("there are no graphs: give `graphs.files`");
  SOLVENT_ASSIGN_OR_RETURN(std::vector<Instance> instances,
                           ReadInstances(problem.files(), files, limits));
  for (Instance& instance : instances)
    SOLVENT_RETURN_IF_ERROR(
        Within(instance.name, FitForSetProblem(/*will_be_solved=*/true, instance)));
  return SplitInstances(std::move(instances), job);
}

absl::Status SplitInstances(std::vector<Instance> instances, GraphJob& job) {
  const int count = static_cast<int>(instances.size());
  if (count < 5)
    return BadInput("training needs at least 5 graphs or model files; there are ", count);
  const int test = count * 3 / 10;
  const int validation = std::max(1, count / 10);
  const std::vector<int> order =
      KeyedRandom(job.spec.seed(), Purpose::kGraphSplit).Permutation(count);
  for (int i = 0; i < count; ++i) {
    std::vector<Instance>& held_out = i < test ? job.test : job.validation;
    (i < test + validation ? held_out : job.train).push_back(std::move(instances[order[i]]));
  }
  NoteGraphCounts(count - test - validation, validation, test, job.notes);
  return absl::OkStatus();
}

void NoteGraphCounts(int train, int validation, int test, Diagnostics& notes) {
  notes.Note("split", absl::StrCat(train, " graphs for training, ", validation,
                                   " for validation and ", test, " for the test"));
}

absl::Status PrepareTraining(const v1::GraphNetworkSpec& network,
                             const v1::GraphTrainingSpec& training, int training_count,
                             const ResourceLimits& limits, GraphJob& job) {
  *job.model.mutable_graph()->mutable_network() = network;
  *job.model.mutable_provenance()->mutable_spec() = job.spec;
  FitPreprocessing(job);
  const std::vector<ParameterShape> shapes = ParameterShapes(job.model.graph(), job.spec);
  SOLVENT_RETURN_IF_ERROR(CheckParameterCount(ParameterCount(shapes), limits.max_parameters));
  double largest = 0;
  for (const Instance& instance : job.train) largest = std::max(largest, SizeOf(instance.graph));
  const double values = 4 * largest * network.embedding_size() * (network.gnn_layers() + 1) *
                        std::min(training.batch_size(), training_count);
  if (values > static_cast<double>(limits.max_data_values)) {
    return BadInput("a step would hold about ", values,
                    " numbers; the trainer's --max-data-values is ", limits.max_data_values,
                    ". Lower batch_size or embedding_size");
  }
  *job.model.mutable_graph()->mutable_parameters() = InitialParameters(shapes, job.spec.seed());
  job.loop = {.epochs = training.epochs(),
              .batch_size = training.batch_size(),
              .keep = LoopSettings::Keep::kFirstBest,
              .gnn_learning_rate = training.learning_rate(),
              .learning_rate = training.learning_rate()};
  job.max_seconds = training.max_seconds();
  return absl::OkStatus();
}

}  // namespace solvent
