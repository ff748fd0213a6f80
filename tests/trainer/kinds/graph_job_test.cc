#include "absl/strings/str_join.h"
#include "tests/support/cost_jobs.h"
#include "tests/support/spoil.h"
#include "trainer/kinds/graphs/graph_model.h"
#include "trainer/kinds/graphs/run.h"
#include "trainer/kinds/job_kinds.h"
#include "trainer/kinds/set/set_job.h"
#include "trainer/kinds/value/value_job.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

absl::StatusOr<GraphJob> LoadGraphJob(const std::string& spec, const ResourceLimits& limits = {}) {
  const auto parsed = Parse<v1::JobSpec>(spec);
  const auto load = parsed.has_set_prediction() ? LoadSetJob : LoadValueJob;
  return load(parsed, Uploads({}, limits), limits, LoadFor::kRunning);
}

std::string PathsJob(const std::string& more = "") {
  return "value_prediction { shortest_paths { least_nodes: 4 most_nodes: 7 } train_graphs: 20 "
         "network { embedding_size: 4 aggregation: AGGREGATION_MIN } training { epochs: 3 "
         "batch_size: 8 } " +
         more + "}";
}

// Rings of 5 to 14 nodes.
std::string RingsJob(const std::string& more) {
  std::vector<std::string> graphs;
  for (int nodes = 5; nodes < 15; ++nodes) {
    std::vector<std::string> edges(nodes);
    for (int node = 0; node < nodes; ++node)
      edges[node] = absl::StrCat("[", node, ",", (node + 1) % nodes, "]");
    graphs.push_back(absl::StrCat("{\"features\": [", absl::StrJoin(std::vector(nodes, 1), ","),
                                  "], \"edges\": [", absl::StrJoin(edges, ","), "]}"));
  }
  return absl::StrCat(
      "set_prediction { graphs { problem: SET_PROBLEM_MAX_INDEPENDENT_SET files { name: 'g.json' "
      "text: '[",
      absl::StrJoin(graphs, ","), "]' } } training { epochs: 3 batch_size: 2 } ", more, "}");
}

absl::StatusOr<FinishedJob> RunOn(int threads, const GraphJob& loaded, const JobContext& context) {
  Metrics metrics;
  SOLVENT_ASSIGN_OR_RETURN(const auto pool,
                           SolverPool::Create({.local_threads = threads}, metrics));
  PoolLane lane(*pool, "test", context.stop);
  return RunGraphJob(loaded, lane, context);
}

struct StopsAfterTwoSteps : JobObserver {
  void OnStep(std::int64_t, std::int64_t) override {
    if (++steps == 2) source.request_stop();
  }

  int steps = 0;
  std::stop_source source;
};

TEST(GraphJobTest, StopsAndThreadsChangeNothing) {
  for (const std::string& spec : {PathsJob(), RingsJob("extension: EXTENSION_MATRIX"),
                                  RingsJob("extension: EXTENSION_REINFORCE")}) {
    const absl::StatusOr<GraphJob> loaded = LoadGraphJob(spec);
    ASSERT_THAT(loaded, IsOk());
    JobObserver silent;
    const absl::StatusOr<FinishedJob> undisturbed = RunOn(1, *loaded, {silent});
    ASSERT_THAT(undisturbed, IsOk());
    EXPECT_NE(undisturbed->result.weights_sha256(), WeightsSha256(loaded->model));

    const TemporaryDirectory folder = *TemporaryDirectory::Create();
    absl::StatusOr<FinishedJob> resumed;
    int starts = 0;
    for (; !resumed.ok() && starts < 20; ++starts) {
      StopsAfterTwoSteps observer;
      resumed = RunOn(
          3, *loaded,
          {.observer = observer, .stop = observer.source.get_token(), .directory = folder.path()});
    }
    ASSERT_THAT(resumed, IsOk());
    EXPECT_GE(starts, 5);
    EXPECT_EQ(resumed->result.weights_sha256(), undisturbed->result.weights_sha256());
    EXPECT_EQ(resumed->report.curves(0).SerializeAsString(),
              undisturbed->report.curves(0).SerializeAsString());
  }
}

TEST(GraphJobTest, PathLabelsAreThoseOfBellmanFordInThreeRounds) {
  const GraphJob loaded = *LoadGraphJob(PathsJob());
  Metrics metrics;
  const auto pool = SolverPool::Create({}, metrics);
  PoolLane lane(**pool, "test", {});
  JobSolves solves(lane);
  const std::vector<double> labels = *loaded.objective->SolveAll(loaded.train, solves);
  for (int i = 0; i < labels.size(); ++i) {
    const AttributedGraph& graph = loaded.train[i].graph;
    std::vector<double> lengths(graph.nodes(), kInfinity);
    lengths[0] = 0;
    for (int round = 0; round < 3; ++round) {
      const std::vector<double> before = lengths;
      for (int v = 0; v < graph.nodes(); ++v) {
        for (const auto& [u, weight] : graph.neighbours(v))
          lengths[v] = std::min(lengths[v], before[u] + weight);
      }
    }
    EXPECT_NEAR(labels[i], lengths[1], 1e-9);
  }
}

TEST(GraphJobTest, RefusesByName) {
  EXPECT_THAT(LoadGraphJob("value_prediction {}"), IsRefused("names no problem"));
  EXPECT_THAT(LoadGraphJob("set_prediction {}"), IsRefused("graphs.problem"));
  EXPECT_THAT(LoadGraphJob(RingsJob("draws: 0")), IsRefused("draws"));
  EXPECT_THAT(LoadGraphJob(RingsJob("network { gnn_layers: 17 }")), IsRefused("gnn_layers"));
  EXPECT_THAT(LoadGraphJob(PathsJob("test_paths { most_nodes: 3 }")),
              IsRefused("test_paths: most_nodes"));
  EXPECT_THAT(LoadGraphJob(PathsJob("test_variation {}")), IsRefused("test_variation needs"));
  EXPECT_THAT(LoadGraphJob(PathsJob(), {.max_parameters = 10}), IsRefused("--max-parameters"));
  EXPECT_THAT(LoadGraphJob(PathsJob(), {.max_data_values = 100}), IsRefused("--max-data-values"));
}

TEST(GraphJobTest, ASpoiledModelIsRefusedOrAnswers) {
  for (const std::string& spec :
       {PathsJob(), RingsJob("extension: EXTENSION_BOUNDED_CARDINALITY")}) {
    const GraphJob loaded = *LoadGraphJob(spec);
    KeyedRandom random(10, Purpose::kSample);
    int refused = 0;
    for (int trial = 0; trial < 200; ++trial) {
      v1::StoredModel model = loaded.model;
      SpoilOneField(model, random);
      if (!ValidateStoredModel(model).ok()) {
        ++refused;
        continue;
      }
      const auto answers =
          GraphModel(model, *GraphObjectiveOf(model.provenance().spec()), Device::kCpu)
              .Answer({FlattenParameters(model.graph().parameters()), Device::kCpu},
                      loaded.validation, {});
      EXPECT_TRUE(answers.ok() || absl::IsInvalidArgument(answers.status()));
    }
    EXPECT_GT(refused, 20);
  }
}

}  // namespace
}  // namespace solvent
