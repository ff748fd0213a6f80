// What becomes of the forecasters when a job's time runs out.

#include <algorithm>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "tests/support/cost_jobs.h"
#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Property;

CostJob SlopedJob(const std::string& more) {
  KeyedRandom random(1, Purpose::kSample);
  std::string table = "x,a,b\n";
  for (int i = 0; i < 60; ++i) {
    const double x = random.Uniform(-1, 1);
    absl::StrAppendFormat(&table, "%g,%g,%g\n", x, 5 + 3 * x + random.Normal(0, 0.2),
                          random.Normal(5, 0.2));
  }
  return *Load(
      absl::StrCat(R"(models { files { name: 'm.lp' text: 'min\n a + b\nst\n a + b = 1\nend' } })",
                   "table { name: 't.csv' text: '", absl::CEscape(table), "' } ", more));
}

struct Warnings : JobObserver {
  void OnWarning(const v1::Diagnostic& warning) override { texts.push_back(warning.text()); }
  std::vector<std::string> texts;
};

class ForecastersInTimeTest : public ::testing::Test {
 protected:
  // Fits the baselines in a job that has time left, and returns the names of the complete ones.
  std::vector<std::string> FitBy(absl::Time deadline) {
    const Dataset& data = job_.problem.data;
    const JobContext context{.observer = warnings_,
                             .directory = folder_.path(),
                             .deadline = absl::Now() + absl::Hours(1)};
    const auto fitted = FitForecasters(data, MakeTimeFolds(data), BaselineSpecs(data),
                                       {.deadline = deadline}, context);
    std::vector<std::string> names;
    for (const FittedForecaster& one : *fitted) names.push_back(one.whole.name());
    return names;
  }

  Path FileOf(int place) const {
    return folder_.path() / kCandidatesFolder / absl::StrCat("forecaster-", place);
  }

  const CostJob job_ = SlopedJob("");
  const TemporaryDirectory folder_ = *TemporaryDirectory::Create();
  Warnings warnings_;
};

TEST_F(ForecastersInTimeTest, OnlyCompleteOnesAreKeptAndAResumedJobTakesThoseHoweverLate) {
  EXPECT_THAT(FitBy(absl::InfinitePast()), ElementsAre("historical mean"));
  EXPECT_THAT(warnings_.texts, ElementsAre(HasSubstr("left out: ridge; boosted trees")));
  EXPECT_TRUE(std::filesystem::exists(FileOf(kMeanForecaster)));
  EXPECT_FALSE(std::filesystem::exists(FileOf(kRidgeForecaster)));
  EXPECT_FALSE(std::filesystem::exists(FileOf(kTreesForecaster)));

  warnings_.texts.clear();
  for (const absl::Time deadline : {absl::InfiniteFuture(), absl::InfinitePast()})
    EXPECT_THAT(FitBy(deadline), ElementsAre("historical mean", "ridge", "boosted trees"));
  EXPECT_THAT(warnings_.texts, IsEmpty());
}

TEST_F(ForecastersInTimeTest, ALastFitThatWaitsForAWeightIsTheOneThatWouldHaveBeenMade) {
  const Dataset& data = job_.problem.data;
  const TimeFolds folds = MakeTimeFolds(data);
  const std::vector<ForecasterSpec> specs = ForecasterSpecs(data);
  const JobContext context{warnings_};
  const auto at_once =
      *FitForecasters(data, folds, specs, {.deadline = absl::Now() + absl::Hours(1)}, context);
  const auto later = *FitForecasters(data, folds, specs, {}, context);
  v1::Forecast forecast;
  for (const FittedForecaster& one : later) {
    EXPECT_EQ(one.is_pending, one.place > kTreesForecaster);
    EXPECT_EQ(one.held_out.costs, at_once[one.place].held_out.costs);
    *forecast.add_forecasters() = one.whole;
  }
  ASSERT_THAT(CompleteForecast(data, folds, specs, later, 0, context, forecast), IsOk());
  for (const FittedForecaster& one : at_once)
    EXPECT_EQ(forecast.forecasters(one.place).SerializeAsString(), one.whole.SerializeAsString());
}

TEST(JobOutOfTimeTest, NoRecipeStoresOrReportsABaselineThatItHadNoTimeFor) {
  for (const char* recipe :
       {"recipe: RECIPE_AUTO", "recipe: RECIPE_LINEAR",
        "recipe: RECIPE_AUTO network { hidden_units: 0 heads: HEADS_PER_COST }"}) {
    Warnings warnings;
    const absl::StatusOr<FinishedJob> finished =
        RunLocally(SlopedJob(absl::StrCat(recipe, " training { max_seconds: 1e-9 }")), {warnings});
    ASSERT_THAT(finished, IsOk()) << recipe;
    const v1::StoredBaselines& stored = finished->model.baselines();
    const v1::Baselines& reported = finished->result.baselines();
    EXPECT_TRUE(stored.has_mean() && reported.has_mean()) << recipe;
    EXPECT_FALSE(stored.has_ridge() || stored.has_boosted_trees()) << recipe;
    EXPECT_FALSE(reported.has_ridge() || reported.has_boosted_trees()) << recipe;
    EXPECT_THAT(finished->result.candidates(),
                Not(Contains(Property(&v1::Candidate::name, HasSubstr("trees")))));
    EXPECT_THAT(warnings.texts, Contains(HasSubstr("left out: ridge"))) << recipe;
    EXPECT_THAT(ParseStoredModel(finished->model.SerializeAsString()), IsOk()) << recipe;
  }
}

}  // namespace
}  // namespace solvent
