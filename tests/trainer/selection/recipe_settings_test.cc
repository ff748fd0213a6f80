#include <algorithm>
#include <cmath>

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

TEST(RecipeSettingsTest, WithoutAveragingItKeepsOneForecasterAndTestsTheBestOfEachKind) {
  const v1::JobResult result = ResultOf(SmallJob());
  EXPECT_THAT(NamesOf(result), Contains("the best forecaster, then spo-plus at rate 0.01"));
  const auto is_whole = [](const v1::Candidate& one) {
    return !one.decision_focused() && one.weight() == 1;
  };
  EXPECT_EQ(std::ranges::count_if(result.candidates(), is_whole), 1);
  const v1::Candidate chosen = Chosen(result);
  double gain = 0;
  for (const v1::Candidate& candidate : result.candidates()) {
    EXPECT_TRUE(candidate.has_validation_absolute_regret()) << candidate.name();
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

TEST(RecipeSettingsTest, KeepsToWhatIsNamed) {
  EXPECT_THAT(NamesOf(ResultOf(SmallJob("method: METHOD_MSE"))), Each(Not(HasSubstr("then"))));
  const v1::Candidate implicit = Chosen(ResultOf(SmallJob("method: METHOD_IMPLICIT")));
  EXPECT_TRUE(implicit.decision_focused());
  EXPECT_FALSE(implicit.network().has_gnn_layers());
  const v1::Candidate ranked = Chosen(ResultOf(SmallJob("loss: 'blackbox'")));
  EXPECT_THAT(ranked.name(), HasSubstr("then blackbox"));
  EXPECT_EQ(ranked.network().conditioning(), v1::CONDITIONING_FILM);
  const v1::JobResult shaped = ResultOf(
      SmallJob("network { link: LINK_LOG hidden_units: 3 }", "epochs: 1 learning_rate: 0.02"));
  EXPECT_THAT(NamesOf(shaped), ElementsAre("log ridge", "log MLP", "the best forecaster",
                                           "the best forecaster, then spo-plus at rate 0.02"));
  EXPECT_EQ(shaped.candidates(3).network().hidden_units(), 3);
}

TEST(RecipeSettingsTest, LongDataTriesBothKindsOfHead) {
  const std::vector<std::string> names =
      NamesOf(ResultOf(SmallJob("", "epochs: 1", "features_per_cost: true")));
  EXPECT_THAT(names, Contains("the best forecaster, then shared spo-plus at rate 0.01"));
  EXPECT_THAT(names, Contains("the best forecaster, then spo-plus at rate 0.01"));
}

TEST(RecipeSettingsTest, AJobThatAnEarlierReleaseStoppedStartsAgainWithANote) {
  struct Listener : JobObserver {
    void OnWarning(const v1::Diagnostic& note) override { codes.push_back(note.code()); }
    std::vector<std::string> codes;
  } listener;
  const CostJob job = *Load(SmallJob("method: METHOD_EXPLICIT"));
  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  ASSERT_THAT(MakeDirectories(folder.path() / kCandidatesFolder / "0"), IsOk());
  ASSERT_THAT(SaveCheckpoint(folder.path() / kCandidatesFolder / "0", {}), IsOk());
  // The second start finds this release's own checkpoints.
  for (int start = 0; start < 2; ++start) {
    EXPECT_EQ(RunLocally(job, {.observer = listener, .directory = folder.path()})
                  ->result.weights_sha256(),
              RunLocally(job)->result.weights_sha256());
    EXPECT_THAT(listener.codes, ElementsAre("started-again"));
  }
}

TEST(RecipeSettingsTest, TheTestSplitsCostsDoNotReachTheWeights) {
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

TEST(RecipeSettingsTest, PatienceStopsEarlyWithTheBestEpochsWeights) {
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

TEST(RecipeSettingsTest, AJobOutOfTimeStillGivesItsBestModel) {
  const v1::JobResult result =
      ResultOf(SmallJob("", "epochs: 100000 patience: 0 max_seconds: 0.2"));
  EXPECT_TRUE(result.out_of_time());
  EXPECT_FALSE(Chosen(result).name().empty());
  EXPECT_FALSE(ResultOf(SmallJob("", "epochs: 1 max_seconds: 1e6")).out_of_time());
}

TEST(RecipeSettingsTest, TheLargerTestIsThatOfAJobOfItsSize) {
  const auto job = [](int items, const std::string& evaluation) {
    return absl::StrCat(
        "knapsack { items: ", items,
        " vary_weights: true } method: METHOD_MSE network { link: LINK_LOG hidden_units: 0 }"
        "recipe: RECIPE_AUTO synthetic { features_per_cost: true degree: 2 noise: 0.3 "
        "train_samples: 400 "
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
