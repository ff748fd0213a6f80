// What every loss in the table must do inside the training loop.
#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_replace.h"
#include "common/rpc.h"
#include "solver_worker/solver_service.h"
#include "tests/support/cost_jobs.h"

namespace solvent {
namespace {

constexpr int kSteps = 8;

std::string JobOf(std::string_view loss, const std::string& problem, const std::string& training) {
  return absl::StrCat(problem, " loss: '", loss,
                      "' recipe: RECIPE_LINEAR evaluation { test_tasks: 1 } ",
                      "synthetic { train_samples: 22 validation_samples: 3 test_samples: 3 } ",
                      "training { epochs: 2 batch_size: 6 ", training, " }");
}

std::string WeightsOf(const absl::StatusOr<FinishedJob>& trained) {
  EXPECT_THAT(trained, IsOk());
  return trained.ok() ? trained->result.weights_sha256() : "";
}

class Worker {
 public:
  ~Worker() { server_.Stop(absl::ZeroDuration()); }
  const std::string& address() const { return server_.address; }

 private:
  Metrics metrics_;
  SolverService service_{2, metrics_};
  RpcServer server_ = *RpcServer::Start({.listen = "127.0.0.1:0"}, service_);
};

absl::StatusOr<FinishedJob> RunRemotely(const CostJob& loaded) {
  const Worker first;
  const Worker second;
  Metrics metrics;
  SOLVENT_ASSIGN_OR_RETURN(const auto pool,
                           SolverPool::Create({{first.address(), second.address()}}, metrics));
  PoolLane lane(*pool, "test", {});
  JobObserver silent;
  return RunCostJob(loaded, lane, {silent});
}

struct StopsAfterOneStep : JobObserver {
  void OnStep(std::int64_t steps_done, std::int64_t) override {
    if (first < 0) first = steps_done;
    if (steps_done > first) source.request_stop();
  }
  std::int64_t first = -1;
  std::stop_source source;
};

absl::StatusOr<FinishedJob> RunStepByStep(const CostJob& loaded) {
  SOLVENT_ASSIGN_OR_RETURN(const TemporaryDirectory folder, TemporaryDirectory::Create());
  for (int step = 0;; ++step) {
    StopsAfterOneStep stopper;
    const auto trained = RunLocally(
        loaded,
        {.observer = stopper, .stop = stopper.source.get_token(), .directory = folder.path()});
    EXPECT_EQ(stopper.first, step);
    if (step == kSteps) return trained;
  }
}

class EveryLossTest : public testing::TestWithParam<std::string_view> {};

// Those that take linear tasks.
std::vector<std::string_view> LossNames() {
  std::vector<std::string_view> names;
  for (const LossDefinition& loss : AllLosses()) {
    if (loss.objectives != ObjectiveKinds::kCurved) names.push_back(loss.name);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Table, EveryLossTest, testing::ValuesIn(LossNames()),
                         [](const auto& test) {
                           return absl::StrReplaceAll(test.param, {{"-", "_"}});
                         });

TEST_P(EveryLossTest, NeitherWorkersNorResumesChangeTheWeights) {
  const std::string gnn =
      "knapsack { items: 10 vary_weights: true task_items: 8 } method: METHOD_EXPLICIT network { "
      "embedding_size: 2 }";
  for (const std::string& job :
       {JobOf(GetParam(), gnn, "staleness: 2"),
        JobOf(GetParam(), "grid { rows: 3 columns: 4 }", "staleness: 1"),
        JobOf(GetParam(), "knapsack { items: 10 }", "staleness: 2 solve_ratio: 0.5")}) {
    SCOPED_TRACE(job);
    const CostJob loaded = *Load(job);
    const std::string weights = WeightsOf(RunLocally(loaded, 1));
    EXPECT_EQ(WeightsOf(RunLocally(loaded, 5)), weights);
    EXPECT_EQ(WeightsOf(RunRemotely(loaded)), weights);
    EXPECT_EQ(WeightsOf(RunStepByStep(loaded)), weights);
  }
}

TEST_P(EveryLossTest, LearnsAndTheUnitOfCostsChangesNothing) {
  const auto train = [&](double unit, int epochs) {
    CostJob loaded =
        *Load(absl::StrCat("knapsack { items: 12 } recipe: RECIPE_LINEAR loss: '", GetParam(),
                           "' synthetic { train_samples: 100 degree: 2 validation_samples: 0 } "
                           "training { batch_size: 8 learning_rate: 0.03 epochs: ",
                           epochs, " }"));
    for (double& cost : loaded.problem.data.costs) cost *= unit;
    return RunLocally(loaded);
  };
  const auto trained = train(1, 12);
  ASSERT_THAT(trained, IsOk());
  EXPECT_LT(trained->result.regrets().base_regret(),
            train(1, 1)->result.regrets().base_regret() * 0.7);
  // Powers of two leave every rounding as it was.
  for (const double unit : {0x1p-30, 0x1p40})
    EXPECT_EQ(WeightsOf(train(unit, 12)), WeightsOf(trained)) << unit;
}

TEST_P(EveryLossTest, SurvivesUnboundedObjectives) {
  std::string table = "x,a,b\\n";
  for (int i = 0; i < 100; ++i) absl::StrAppend(&table, std::sin(i), ",", 2 + std::sin(i), ",2\\n");
  const auto trained = RunLocally(*Load(absl::StrCat(
      R"(models { files { name: 'm.lp' text: 'min\n a + b\nst\n need: a + b >= 1\nend' } })",
      " table { name: 't.csv' text: '", table,
      "' } table_options { feature_columns: 'x' } recipe: RECIPE_LINEAR training { epochs: 3 }",
      " loss: '", GetParam(), "'")));
  ASSERT_THAT(trained, IsOk());
  EXPECT_EQ(trained->result.solves().unbounded_in_training() > 0, GetParam() != kMseLoss);
}

TEST_P(EveryLossTest, MakesNoMoreSolvesThanItStates) {
  const CostJob loaded = *Load(
      JobOf(GetParam(), "knapsack { items: 10 vary_weights: true } method: METHOD_IMPLICIT", ""));
  Metrics metrics;
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({}, metrics);
  PoolLane lane(*pool, "test", {});
  JobSolves solves(lane);
  JobObserver silent;
  v1::StoredModel model = InitialModel(loaded);
  ASSERT_THAT(TrainAlone(loaded, solves, {silent}, model), IsOk());
  // Beside the loss's own: a true optimum for each of 44 passes, and 9 solves for validation.
  const double stated = loaded.settings.training.SolvesPerSample();
  const double made = static_cast<double>(solves.counts().solved() - 9) / 44 - (stated > 0 ? 1 : 0);
  EXPECT_LE(made, stated);
  EXPECT_GE(made, stated / 5);
}

TEST(RecourseLearnerTest, NeitherWorkersNorResumesChangeTheWeights) {
  std::string table = "x,rhs:demand,upper:order\\n";
  for (int i = 0; i < 30; ++i)
    absl::StrAppend(&table, std::sin(i), ",", 10 + 3 * std::sin(i) + i % 3, ",", 12 + i % 2, "\\n");
  const CostJob loaded = *Load(absl::StrCat(
      R"(models { files { name: 'm.lp' text: 'min\n 2 order + 7 short\nst\n demand: order + short >= 1\nend' })",
      " recourse: 'short' } table { name: 't.csv' text: '", table,
      "' } table_options { uncertain_columns: 'rhs:demand' }",
      " training { epochs: 2 batch_size: 7 staleness: 2 }"));
  ASSERT_EQ(2 * loaded.settings.training.loop.StepsPerEpoch(std::ssize(loaded.problem.data.train)),
            kSteps);
  const std::string weights = WeightsOf(RunLocally(loaded, 1));
  EXPECT_EQ(WeightsOf(RunLocally(loaded, 5)), weights);
  EXPECT_EQ(WeightsOf(RunRemotely(loaded)), weights);
  EXPECT_EQ(WeightsOf(RunStepByStep(loaded)), weights);
}

TEST(QuadraticTaskTest, NeitherWorkersNorResumesChangeTheWeights) {
  std::string table = "x,a,b\\n";
  for (int i = 0; i < 30; ++i)
    absl::StrAppend(&table, std::sin(i), ",", std::sin(i + 0.5), ",", i % 3 / 4.0, "\\n");
  for (const std::string_view loss : {kExactRegretLoss, kSpoPlusLoss}) {
    const CostJob loaded = *Load(absl::StrCat(
        R"(models { files { name: 'm.lp' text: 'min\n [ 2 a^2 + a*b + 2 b^2 ]\nst\n all: a + b = 1\nend' } })",
        " table { name: 't.csv' text: '", table,
        "' } recipe: RECIPE_LINEAR method: METHOD_EXPLICIT loss: '", loss,
        "' training { epochs: 2 batch_size: 7 staleness: 2 }"));
    const std::string weights = WeightsOf(RunLocally(loaded, 1));
    EXPECT_EQ(WeightsOf(RunRemotely(loaded)), weights);
    EXPECT_EQ(WeightsOf(RunStepByStep(loaded)), weights);
  }
}

TEST(AllLossesTest, TrainToDifferentWeights) {
  std::set<std::string> weights;
  for (const std::string_view loss : LossNames())
    weights.insert(
        WeightsOf(RunLocally(*Load(JobOf(loss, "knapsack { vary_weights: true }", "")))));
  EXPECT_EQ(weights.size(), LossNames().size());
}

}  // namespace
}  // namespace solvent
