#include <algorithm>
#include <cmath>
#include <stop_token>

#include "absl/strings/str_format.h"
#include "tests/support/cost_jobs.h"
#include "trainer/kinds/cost/job_size.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string SmallJob(const std::string& more = "", const std::string& training = "epochs: 4",
                     const std::string& data = "") {
  return absl::StrCat(
      "recipe: RECIPE_AUTO knapsack { items: 8 vary_weights: true } evaluation { test_tasks: 2 } "
      "synthetic { train_samples: 40 validation_samples: 10 test_samples: 10 ",
      data, "} training { average: false ", training, "} ", more);
}

v1::JobResult ResultOf(const std::string& job, int threads = 2) {
  const absl::StatusOr<CostJob> loaded = Load(job);
  EXPECT_THAT(loaded, IsOk());
  const absl::StatusOr<FinishedJob> trained = RunLocally(*loaded, threads);
  EXPECT_THAT(trained, IsOk());
  return trained->result;
}

std::vector<std::string> NamesOf(const v1::JobResult& result) {
  std::vector<std::string> names;
  for (const v1::Candidate& candidate : result.candidates()) names.push_back(candidate.name());
  return names;
}

v1::Candidate Chosen(const v1::JobResult& result) {
  EXPECT_EQ(std::ranges::count(result.candidates(), true, &v1::Candidate::chosen), 1);
  return *std::ranges::find(result.candidates(), true, &v1::Candidate::chosen);
}

TEST(NetworkRecipeTest, ChoosesByValidationAndTestsTheBestOfEachKind) {
  const v1::JobResult result = ResultOf(SmallJob());
  EXPECT_THAT(NamesOf(result), ElementsAre("least squares", "log least squares", "MLP", "log MLP",
                                           "log least squares, then spo-plus at rate 0.001",
                                           "log least squares, then spo-plus at rate 0.01"));
  const v1::Candidate chosen = Chosen(result);
  double gain = 0;
  for (const v1::Candidate& candidate : result.candidates()) {
    EXPECT_LE(chosen.validation_absolute_regret(), candidate.validation_absolute_regret());
    gain += (candidate.decision_focused() ? -1 : 1) * candidate.regrets().generalization_regret();
  }
  EXPECT_EQ(chosen.regrets().generalization_regret(), result.regrets().generalization_regret());
  EXPECT_NEAR(result.decision_focus().gain(), gain, 1e-12);
  EXPECT_THAT(result.decision_focus().verdict(), HasSubstr("Decision-focused training "));
  const CostJob job = *Load(SmallJob());
  const ExpectedWork work = ExpectedWorkOf(job.problem, job.settings, result.strategy());
  const double expected = work.training_solves + work.choice_solves + work.test_solves;
  EXPECT_LE(result.solves().solved(), expected);
  EXPECT_GT(result.solves().solved(), 0.8 * expected);
}

TEST(NetworkRecipeTest, KeepsToWhatIsNamed) {
  EXPECT_THAT(NamesOf(ResultOf(SmallJob("method: METHOD_MSE"))), Each(Not(HasSubstr("then"))));
  const v1::Candidate implicit = Chosen(ResultOf(SmallJob("method: METHOD_IMPLICIT")));
  EXPECT_TRUE(implicit.decision_focused());
  EXPECT_FALSE(implicit.network().has_gnn_layers());
  const v1::Candidate ranked = Chosen(ResultOf(SmallJob("loss: 'blackbox'")));
  EXPECT_THAT(ranked.name(), HasSubstr("then blackbox"));
  EXPECT_EQ(ranked.network().conditioning(), v1::CONDITIONING_FILM);
  EXPECT_THAT(NamesOf(ResultOf(SmallJob("network { link: LINK_IDENTITY hidden_units: 0 }",
                                        "epochs: 1 learning_rate: 0.02"))),
              ElementsAre("least squares", "least squares, then spo-plus at rate 0.02"));
}

TEST(NetworkRecipeTest, LongDataTriesBothKindsOfHead) {
  const std::vector<std::string> names =
      NamesOf(ResultOf(SmallJob("", "epochs: 1", "features_per_cost: true")));
  EXPECT_THAT(names, Contains("shared regression with a GNN"));
  EXPECT_THAT(names, Contains("shared log least squares, then spo-plus at rate 0.01"));
  EXPECT_THAT(names, Contains("log least squares, then spo-plus at rate 0.01"));
}

TEST(NetworkRecipeTest, NeitherThreadsNorStopsChangeTheWeights) {
  struct Stopper : JobObserver {
    void OnStep(std::int64_t steps_done, std::int64_t) override {
      if (steps_done >= last_step) source.request_stop();
    }
    std::int64_t last_step = 0;
    std::stop_source source;
  };
  const std::string job = SmallJob("method: METHOD_EXPLICIT", "epochs: 8 patience: 2 staleness: 1");
  const v1::JobResult alone = ResultOf(job, 1);
  EXPECT_EQ(ResultOf(job, 5).weights_sha256(), alone.weights_sha256());

  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  absl::StatusOr<FinishedJob> trained = absl::CancelledError("");
  int stops = -1;
  for (Stopper stopper; absl::IsCancelled(trained.status()); ++stops) {
    stopper.last_step += 3;
    stopper.source = {};
    trained = RunLocally(
        *Load(job),
        {.observer = stopper, .stop = stopper.source.get_token(), .directory = folder.path()});
  }
  ASSERT_THAT(trained, IsOk());
  EXPECT_GT(stops, 15);
  EXPECT_EQ(trained->result.weights_sha256(), alone.weights_sha256());
  RemoveCheckpoints(folder.path());
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(NetworkRecipeTest, TheTestSplitsCostsDoNotReachTheWeights) {
  const auto result = [](double test_factor, const std::string& more) {
    std::string table = "x,a,b\\n";
    for (int i = 0; i < 100; ++i) {
      absl::StrAppendFormat(&table, "%g,%g,2\\n", std::sin(i),
                            (2 + std::sin(i) + std::sin(7 * i) / 2) * (i >= 90 ? test_factor : 1));
    }
    return ResultOf(absl::StrCat(
        "models { files { name: 'm.lp' text: 'min\\n a + b\\nst\\n a + b = 1\\nend' } }"
        "table { name: 't.csv' text: '",
        table, "' } recipe: RECIPE_AUTO training { average: false epochs: 5 }", more));
  };
  for (const char* more : {"", "method: METHOD_EXPLICIT"}) {
    const v1::JobResult plain = result(1, more);
    const v1::JobResult changed = result(-7, more);
    EXPECT_EQ(changed.weights_sha256(), plain.weights_sha256());
    EXPECT_NE(changed.regrets().base_regret(), plain.regrets().base_regret());
  }
}

TEST(NetworkRecipeTest, PatienceStopsEarlyWithTheBestEpochsWeights) {
  // The paper's rate is constant, so a shorter job is a prefix of a longer one.
  const auto run = [](const std::string& training) {
    return *RunLocally(
        *Load("knapsack { items: 8 } recipe: RECIPE_PAPER synthetic { train_samples: 10 } training "
              "{ learning_rate: 0.3 " +
              training + "}"));
  };
  const FinishedJob stopped = run("epochs: 1000 patience: 3");
  const auto& curve = stopped.report.curves(0).epochs();
  const std::vector<v1::EpochReport> epochs(curve.begin(), curve.end());
  // The epoch that was in flight when patience ran out is the last, and may yet be the best.
  const int best_before = std::ranges::min(std::span(epochs).first(epochs.size() - 1), {},
                                           &v1::EpochReport::validation_absolute_regret)
                              .epoch();
  EXPECT_EQ(epochs.size(), best_before + 3 + 1);
  const int best =
      std::ranges::min(epochs, {}, &v1::EpochReport::validation_absolute_regret).epoch();
  EXPECT_EQ(run(absl::StrCat("epochs: ", best)).result.weights_sha256(),
            stopped.result.weights_sha256());
}

TEST(NetworkRecipeTest, AJobOutOfTimeStillGivesItsBestModel) {
  const v1::JobResult result =
      ResultOf(SmallJob("", "epochs: 100000 patience: 0 max_seconds: 0.2"));
  EXPECT_TRUE(result.out_of_time());
  EXPECT_LE(Chosen(result).validation_absolute_regret(),
            result.candidates(1).validation_absolute_regret());
  EXPECT_FALSE(ResultOf(SmallJob("", "epochs: 1 max_seconds: 1e6")).out_of_time());
}

TEST(NetworkRecipeTest, TheLargerTestIsThatOfAJobOfItsSize) {
  const auto job = [](int items, const std::string& evaluation) {
    return absl::StrCat(
        "knapsack { items: ", items,
        " vary_weights: true } method: METHOD_MSE network { link: LINK_LOG hidden_units: 0 }"
        "recipe: RECIPE_AUTO synthetic { features_per_cost: true degree: 2 train_samples: 2000 "
        "test_samples: 20 } evaluation { test_tasks: 3 ",
        evaluation, "}");
  };
  const double grown = ResultOf(job(5, "larger_knapsack { items: 50 vary_weights: true }"))
                           .larger_tasks()
                           .generalization_regret();
  const double native = ResultOf(job(50, "")).regrets().generalization_regret();
  EXPECT_GT(native, 0);
  EXPECT_NEAR(grown, native, 0.3 * native);
  EXPECT_THAT(Load("knapsack {} evaluation { larger_knapsack {} }"),
              IsRefused("needs synthetic.features_per_cost"));
}

}  // namespace
}  // namespace solvent
