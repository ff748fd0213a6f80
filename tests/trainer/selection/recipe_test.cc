#include <algorithm>
#include <cmath>
#include <functional>
#include <stop_token>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "tests/support/cost_jobs.h"
#include "trainer/kinds/cost/job_size.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Property;

// The cheaper of a and b is chosen. The cost of b is 2, and that of a is a function of x, y and the
// sample's number, with a little noise. Of 150 samples, the last 15 are tested.
std::string Choice(const std::function<double(double x, double y, int sample)>& cost_of_a,
                   const std::string& more = "") {
  KeyedRandom random(1, Purpose::kSample);
  std::string table = "x,y,a,b\n";
  for (int i = 0; i < 150; ++i) {
    const double x = random.Uniform(-1, 1);
    const double y = random.Uniform(-1, 1);
    absl::StrAppendFormat(&table, "%g,%g,%g,2\n", x, y, cost_of_a(x, y, i) + random.Normal(0, 0.2));
  }
  return absl::StrCat(
      R"(models { files { name: 'm.lp' text: 'min\n a + b\nst\n a + b = 1\nend' } })",
      "table { name: 't.csv' text: '", absl::CEscape(table), "' } recipe: RECIPE_AUTO ",
      more.empty() ? "training { epochs: 4 }" : more);
}

// No straight line in x tells when a is the cheaper.
double Banded(double x, double /*y*/, int /*sample*/) { return std::abs(x) < 0.5 ? -1 : 5; }

const v1::Candidate& Named(const v1::JobResult& result, std::string_view name) {
  return *std::ranges::find(result.candidates(), name, &v1::Candidate::name);
}

TEST(RecipeTest, WeighsTheForecastersThatDecideWellAndJudgesByTheBestBaseline) {
  const CostJob job = *Load(Choice(Banded));
  const FinishedJob finished = *RunLocally(job);
  const v1::JobResult& result = finished.result;
  EXPECT_EQ(Named(result, "historical mean").weight() + Named(result, "ridge").weight(), 0);
  double weights = 0;
  for (const double weight : PartsOf(finished.model).mixture->weights()) weights += weight;
  EXPECT_DOUBLE_EQ(weights, 1);
  const v1::Baselines& baselines = result.baselines();
  EXPECT_LT(result.regrets().absolute_regret(), 0.3 * baselines.ridge().absolute_regret());
  EXPECT_LT(baselines.boosted_trees().absolute_regret(), 0.3 * baselines.mean().absolute_regret());
  EXPECT_EQ(result.verdict().reference(), "boosted trees");
  ASSERT_EQ(result.feature_importances_size(), 2);
  EXPECT_EQ(result.feature_importances(0).feature(), "x");
  EXPECT_GT(result.feature_importances(0).regret_increase(), 0.5);
  EXPECT_LT(result.feature_importances(1).regret_increase(), 0.25);
}

TEST(RecipeTest, ACorrectionThatShowsNoGainIsNotKept) {
  // The average already decides every sample rightly.
  const FinishedJob finished = *RunLocally(*Load(Choice([](double, double, int) { return 9; })));
  EXPECT_TRUE(Named(finished.result, "the average").chosen());
  EXPECT_TRUE(finished.model.has_point());
}

TEST(RecipeTest, AJobThatNamesItsLossKeepsTheWholeCorrection) {
  const FinishedJob finished =
      *RunLocally(*Load(Choice(Banded, "loss: 'blackbox' training { epochs: 1 }")));
  EXPECT_EQ(finished.model.corrected().share(), 1);
  EXPECT_THAT(std::ranges::find(finished.result.candidates(), true, &v1::Candidate::chosen)->name(),
              HasSubstr("then blackbox"));
  EXPECT_THAT(RunLocally(*Load(Choice(Banded, "method: METHOD_MSE")))->result.candidates(),
              Not(Contains(Property(&v1::Candidate::decision_focused, true))));
}

TEST(RecipeTest, ValidationSamplesReachTheModelAndTestSamplesDoNot) {
  const auto stored = [](int first, int end) {
    const auto cost = [&](double x, double y, int sample) {
      return Banded(x, y, sample) * (sample >= first && sample < end ? -7 : 1);
    };
    v1::StoredModel model =
        RunLocally(*Load(Choice(cost, "method: METHOD_EXPLICIT training { epochs: 2 }")))->model;
    model.mutable_provenance()->clear_spec();
    return model;
  };
  const v1::StoredModel plain = stored(0, 0);
  EXPECT_EQ(stored(135, 150).SerializeAsString(), plain.SerializeAsString());
  // The historical mean has no tuning that could carry them there.
  EXPECT_NE(stored(120, 135).baselines().mean().SerializeAsString(),
            plain.baselines().mean().SerializeAsString());
}

TEST(RecipeTest, AModelWithTreesIsTheSameOnAnyThreadsAndAfterAnyStop) {
  struct Stopper : JobObserver {
    void OnCheckpoint() override { source.request_stop(); }
    void OnStep(std::int64_t steps_done, std::int64_t) override {
      if (steps_done >= last_step) source.request_stop();
    }
    std::int64_t last_step = 0;
    std::stop_source source;
  };
  const CostJob job = *Load(Choice(Banded, "method: METHOD_EXPLICIT training { epochs: 4 }"));
  const FinishedJob alone = *RunLocally(job, 1);
  ASSERT_THAT(alone.model.forecast().forecasters(),
              Contains(Property(&v1::Forecaster::has_trees, true)));
  EXPECT_EQ(RunLocally(job, 5)->result.weights_sha256(), alone.result.weights_sha256());

  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  absl::StatusOr<FinishedJob> resumed = absl::CancelledError("");
  int stops = -1;
  for (Stopper stopper; absl::IsCancelled(resumed.status()) && stops < 200; ++stops) {
    stopper.last_step += 1;
    stopper.source = {};
    resumed = RunLocally(
        job, {.observer = stopper, .stop = stopper.source.get_token(), .directory = folder.path()});
  }
  ASSERT_THAT(resumed, IsOk());
  EXPECT_GT(stops, 5);
  EXPECT_EQ(resumed->result.weights_sha256(), alone.result.weights_sha256());
  RemoveCheckpoints(folder.path());
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(RecipeTest, ASpoiledTreeIsRefused) {
  const v1::StoredModel model = RunLocally(*Load(Choice(Banded, "method: METHOD_MSE")))->model;
  const auto spoiled = [&](const std::function<void(v1::Tree&)>& spoil) {
    v1::StoredModel copy = model;
    auto& forecasters = *copy.mutable_forecast()->mutable_forecasters();
    v1::Forecaster& trees = *std::ranges::find_if(forecasters, &v1::Forecaster::has_trees);
    spoil(*trees.mutable_trees()->mutable_components(0)->mutable_trees(0));
    return ParseStoredModel(copy.SerializeAsString());
  };
  ASSERT_THAT(model.forecast().forecasters(), Contains(Property(&v1::Forecaster::has_trees, true)));
  EXPECT_THAT(spoiled([](v1::Tree&) {}), IsOk());
  EXPECT_THAT(spoiled([](v1::Tree& tree) { tree.set_left(0, 0); }), IsRefused("has child 0"));
  EXPECT_THAT(spoiled([](v1::Tree& tree) { tree.set_right(0, 99); }), IsRefused("has child 99"));
  EXPECT_THAT(spoiled([](v1::Tree& tree) { tree.set_left(0, -99); }), IsRefused("has child -99"));
  EXPECT_THAT(spoiled([](v1::Tree& tree) { tree.set_inputs(0, 2); }), IsRefused("input 2 of 2"));
  EXPECT_THAT(spoiled([](v1::Tree& tree) { tree.mutable_leaves()->RemoveLast(); }),
              IsRefused("leaves"));
  EXPECT_THAT(spoiled([](v1::Tree& tree) { tree.set_thresholds(0, std::nanf("")); }),
              IsRefused("thresholds must be finite"));
}

TEST(RecipeTest, AJobOutOfTimeStillGivesAModel) {
  const FinishedJob finished = *RunLocally(
      *Load(Choice(Banded, "training { epochs: 100000 patience: 0 max_seconds: 0.05 }")));
  EXPECT_TRUE(finished.result.out_of_time());
  EXPECT_THAT(ValidateStoredModel(finished.model), IsOk());
  EXPECT_EQ(std::ranges::count(finished.result.candidates(), true, &v1::Candidate::chosen), 1);
  for (const v1::Candidate& one : finished.result.candidates())
    EXPECT_TRUE(!one.chosen() || !one.decision_focused() || one.has_validation_absolute_regret());
}

}  // namespace
}  // namespace solvent
