#include "trainer/graph_jobs/graph_workload.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "common/validation.h"
#include "trainer/data/sense.h"
#include "trainer/data/task_variation.h"
#include "trainer/graph/program_graph.h"
#include "trainer/graph/set_problems.h"
#include "trainer/graph_jobs/shortest_paths.h"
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

double SizeOf(const AttributedGraph& graph) { return graph.nodes() + 2.0 * graph.edges(); }

class GraphLoader {
 public:
  GraphLoader(v1::JobSpec spec, const FileReader& files, const ResourceLimits& limits,
              bool only_check)
      : files_(files), limits_(limits), only_check_(only_check), workload_{std::move(spec)} {}

  absl::StatusOr<GraphWorkload> Load() && {
    v1::JobSpec& spec = workload_.spec;
    SOLVENT_RETURN_IF_ERROR(spec.has_set_prediction()
                                ? LoadSets(*spec.mutable_set_prediction())
                                : LoadValues(*spec.mutable_value_prediction()));
    FitPreprocessing();
    *workload_.model.mutable_spec() = spec;
    SOLVENT_RETURN_IF_ERROR(CheckSize());
    InitializeParameters(spec.seed(), workload_.model);
    return std::move(workload_);
  }

 private:
  using Drawer = std::function<absl::StatusOr<Instance>(KeyedRandom)>;

  template <typename Job>
  absl::Status CompleteShared(Job& job) {
    SOLVENT_RETURN_IF_ERROR(Within("network", CompleteGraphNetwork(*job.mutable_network())));
    *workload_.model.mutable_graph()->mutable_network() = job.network();
    SOLVENT_RETURN_IF_ERROR(Within("solves", ValidateSolveOptions(job.solves())));
    return Within("training", CompleteGraphTraining(*job.mutable_training()));
  }

  absl::Status LoadSets(v1::SetPrediction& job) {
    const bool cliques = job.graphs().problem() == v1::SET_PROBLEM_MAX_CLIQUE;
    if (job.extension() == v1::EXTENSION_UNSPECIFIED)
      job.set_extension(cliques ? v1::EXTENSION_BOUNDED_CARDINALITY : v1::EXTENSION_LOVASZ);
    if (job.set_function() == v1::SET_FUNCTION_UNSPECIFIED)
      job.set_set_function(cliques ? v1::SET_FUNCTION_DENSITY : v1::SET_FUNCTION_PENALTY);
    if (!job.has_draws()) job.set_draws(8);
    SOLVENT_RETURN_IF_ERROR(LoadGraphs(job.graphs()));
    if (!job.has_set_size()) job.set_set_size(UsualSetSize(job.graphs().problem()));
    // The scores first all fall together. Few steps never get past that, and large ones saturate.
    v1::GraphTrainingSpec& training = *job.mutable_training();
    if (!training.has_learning_rate()) training.set_learning_rate(0.001);
    if (!training.has_batch_size())
      training.set_batch_size(std::clamp(TrainingCount() / 16, 1, 32));
    SOLVENT_RETURN_IF_ERROR(CheckSetChoices(job));
    return CompleteShared(job);
  }

  int UsualSetSize(v1::SetProblem problem) const {
    size_t size = 1;
    for (const Instance& instance : workload_.train) {
      const AttributedGraph& graph = instance.graph;
      size = std::max(size, std::min<size_t>(GreedySet(graph, problem).size() + 1, graph.nodes()));
    }
    return static_cast<int>(size);
  }

  absl::Status LoadValues(v1::ValuePrediction& job) {
    SOLVENT_RETURN_IF_ERROR(CompleteShared(job));
    if (!job.has_train_graphs()) job.set_train_graphs(2000);
    SOLVENT_RETURN_IF_ERROR(CheckRange("train_graphs", job.train_graphs(), 1, 1'000'000));
    if (job.has_test_paths() && !job.has_shortest_paths())
      return BadInput("test_paths needs shortest_paths");
    if (job.has_test_variation() && job.models().variation().ByteSizeLong() == 0)
      return BadInput("test_variation needs models with a variation");
    if (job.has_graphs()) return LoadGraphs(job.graphs());
    if (job.has_models()) return LoadModels(job);
    if (!job.has_shortest_paths())
      return BadInput("the job names no problem: give shortest_paths, models or graphs");
    SOLVENT_RETURN_IF_ERROR(
        Within("shortest_paths", CompleteRandomPaths(*job.mutable_shortest_paths())));
    if (!job.has_test_paths()) *job.mutable_test_paths() = job.shortest_paths();
    SOLVENT_RETURN_IF_ERROR(Within("test_paths", CompleteRandomPaths(*job.mutable_test_paths())));
    const auto drawer = [](const v1::RandomPaths& paths) {
      return [&paths](KeyedRandom random) { return Instance{"", DrawPathGraph(paths, random)}; };
    };
    return DrawSplits(drawer(job.shortest_paths()), drawer(job.test_paths()));
  }

  absl::Status LoadGraphs(const v1::GraphProblem& graphs) {
    if (graphs.problem() == v1::SET_PROBLEM_UNSPECIFIED ||
        !v1::SetProblem_IsValid(graphs.problem()))
      return BadInput(
          "graphs.problem must be SET_PROBLEM_MAX_CLIQUE or SET_PROBLEM_MAX_INDEPENDENT_SET");
    if (graphs.files().empty())
      return BadInput("there are no graphs: give --data, or graphs.files in the job file");
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Instance> instances, Read(graphs.files()));
    return Split(std::move(instances));
  }

  absl::Status LoadModels(const v1::ValuePrediction& job) {
    if (job.models().has_cost_map())
      return BadInput("models.cost_map: a value job takes each file's own objective");
    if (job.models().sense() != v1::SENSE_UNSPECIFIED)
      return BadInput("models.sense: a value job takes each file's own objective");
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Instance> instances, Read(job.models().files()));
    TaskFamily family;
    for (const Instance& instance : instances)
      family.listed.push_back({instance.name, instance.task});
    workload_.notes.insert(workload_.notes.begin(), DescribeSense(family));
    TaskFamily tests = family;
    SOLVENT_RETURN_IF_ERROR(Within(
        "models.variation", AddVariation(job.models().variation(), family, workload_.notes)));
    if (family.generate == nullptr) return Split(std::move(instances));
    SOLVENT_RETURN_IF_ERROR(
        Within("test_variation", AddVariation(job.test_variation(), tests, workload_.notes)));
    const auto drawer = [](const TaskFamily& from) {
      return [&from](KeyedRandom random) -> absl::StatusOr<Instance> {
        SOLVENT_ASSIGN_OR_RETURN(const TaskPtr task, from.Draw(random));
        return Instance{"", ProgramGraph(task->task()), task};
      };
    };
    return DrawSplits(drawer(family), drawer(job.has_test_variation() ? tests : family));
  }

  absl::StatusOr<std::vector<Instance>> Read(const FileSources& sources) const {
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Instance> instances,
                             ReadInstances(sources, files_, limits_));
    SOLVENT_RETURN_IF_ERROR(FitToJob(workload_.spec, /*will_be_solved=*/true, instances));
    return instances;
  }

  absl::Status Split(std::vector<Instance> instances) {
    const int count = static_cast<int>(instances.size());
    if (count < 5)
      return BadInput("training needs at least 5 graphs or model files; there are ", count);
    const int test = count * 3 / 10;
    const int validation = std::max(1, count / 10);
    const std::vector<int> order =
        KeyedRandom(workload_.spec.seed(), Purpose::kGraphSplit).Permutation(count);
    for (int i = 0; i < count; ++i) {
      std::vector<Instance>& held_out = i < test ? workload_.test : workload_.validation;
      (i < test + validation ? held_out : workload_.train)
          .push_back(std::move(instances[order[i]]));
    }
    Note(count - test - validation, validation, test);
    return absl::OkStatus();
  }

  absl::Status DrawSplits(const Drawer& training, const Drawer& testing) {
    const int train = workload_.spec.value_prediction().train_graphs();
    const int validation = std::max(1, train / 10);
    const int test = std::max(1, train / 4);
    SOLVENT_RETURN_IF_ERROR(DrawSome(training, Purpose::kTrainingTask, train, workload_.train));
    SOLVENT_RETURN_IF_ERROR(
        DrawSome(training, Purpose::kValidationTask, validation, workload_.validation));
    Note(train, validation, test);
    return DrawSome(testing, Purpose::kTestTask, test, workload_.test);
  }

  absl::Status DrawSome(const Drawer& draw, Purpose purpose, int count,
                        std::vector<Instance>& instances) const {
    constexpr int kProbes = 16;
    double values = 0;
    for (int i = 0; i < (only_check_ ? std::min(count, kProbes) : count); ++i) {
      SOLVENT_ASSIGN_OR_RETURN(Instance instance, draw({workload_.spec.seed(), purpose, 0,
                                                        static_cast<std::uint64_t>(i)}));
      instance.name = absl::StrCat("drawn task ", i + 1);
      // The first few stand for all.
      if (i < kProbes)
        values += 2 * SizeOf(instance.graph) + instance.graph.nodes() * instance.graph.width();
      instances.push_back(std::move(instance));
      if (values * count / std::min(count, kProbes) > static_cast<double>(limits_.max_data_values))
        return BadInput("the drawn graphs would pass the trainer's --max-data-values of ",
                        limits_.max_data_values, "; lower train_graphs");
    }
    return absl::OkStatus();
  }

  void Note(int train, int validation, int test) {
    workload_.notes.push_back(absl::StrCat(train, " graphs for training, ", validation,
                                           " for validation and ", test, " for the test"));
  }

  // Features are scaled but not centred, which keeps products products. Those that never change
  // say nothing, and a zero would swamp the logarithms of an arithmetic unit.
  void FitPreprocessing() {
    std::vector<AttributedGraph> graphs;
    graphs.reserve(workload_.train.size());
    for (const Instance& instance : workload_.train) graphs.push_back(instance.graph);
    const GraphScales scales(graphs);
    v1::GraphShape& shape = *workload_.model.mutable_graph();
    workload_.model.set_format_version(kModelFormatVersion);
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

  absl::Status CheckSize() const {
    if (const std::int64_t count = ParameterCount(workload_.model); count > limits_.max_parameters)
      return BadInput("the network would have ", count,
                      " parameters; the trainer's --max-parameters is ", limits_.max_parameters);
    double largest = 0;
    for (const Instance& instance : workload_.train)
      largest = std::max(largest, SizeOf(instance.graph));
    const v1::GraphNetworkSpec& network = workload_.model.graph().network();
    const double values = 4 * largest * network.embedding_size() * (network.gnn_layers() + 1) *
                          std::min(workload_.training().batch_size(), TrainingCount());
    if (values <= static_cast<double>(limits_.max_data_values)) return absl::OkStatus();
    return BadInput("a step would hold about ", values,
                    " numbers; the trainer's --max-data-values is ", limits_.max_data_values,
                    ". Lower batch_size or embedding_size");
  }

  int TrainingCount() const {
    return std::max(static_cast<int>(workload_.train.size()),
                    workload_.spec.value_prediction().train_graphs());
  }

  const FileReader& files_;
  const ResourceLimits& limits_;
  const bool only_check_;
  GraphWorkload workload_;
};

}  // namespace

absl::StatusOr<GraphWorkload> LoadGraphWorkload(v1::JobSpec spec, const FileReader& files,
                                                const ResourceLimits& limits, bool only_check) {
  return GraphLoader(std::move(spec), files, limits, only_check).Load();
}

}  // namespace solvent
