#include "trainer/selection/choose.h"

#include <algorithm>
#include <numeric>

#include "tests/support/matchers.h"
#include "trainer/selection/averaging/mixtures.h"
#include "trainer/selection/averaging/time_folds.h"
#include "trainer/selection/held_out.h"

namespace solvent {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Policy = Choice::Policy;

// The regrets of 400 samples, with a standard error of 0.05 if they are `noisy`.
CaseScores Around(double mean, bool noisy = true) {
  CaseScores scores(400);
  for (size_t i = 0; i < scores.size(); ++i)
    scores[i].shortfall = mean + (noisy ? 1 : 0) * (i % 2 == 0 ? 1 : -1);
  return scores;
}

TEST(ChooseTest, ACorrectionIsKeptAsFarAsItLeads) {
  const auto choice = [](const CaseScores& network) {
    return Choose({.point = Around(5, false), .network = network});
  };
  EXPECT_EQ(choice(Around(4.96)), Choice{Policy::kPoint});
  EXPECT_NEAR(choice(Around(4.926)).share, 0.5, 0.01);
  EXPECT_EQ(choice(Around(4.89)), (Choice{Policy::kNetwork, 1}));
  EXPECT_EQ(choice({}), Choice{Policy::kPoint});
}

TEST(ChooseTest, ScenariosStayUnlessTheyAreClearlyBeaten) {
  const auto choice = [](double point, double network) {
    return Choose({Around(point), Around(5, false), Around(network)}).policy;
  };
  EXPECT_EQ(choice(4.92, 4.91), Policy::kScenarios);
  EXPECT_EQ(choice(4.8, 6), Policy::kPoint);
  EXPECT_EQ(choice(6, 4.8), Policy::kNetwork);
  EXPECT_EQ(Choose({Around(1), CaseScores(), Around(0)}).policy, Policy::kScenarios);
}

TEST(ChooseTest, TheTuningOfScenariosIsKeptAsFarAsItLeads) {
  const Choice choice =
      Choose({Around(6), Around(5, false), Around(4.926), /*tunes_scenarios=*/true});
  EXPECT_EQ(choice.policy, Policy::kNetwork);
  EXPECT_NEAR(choice.share, 0.5, 0.01);
}

ScoredMixture Scored(Mixture weights, std::initializer_list<double> regrets, double error = 0) {
  ScoredMixture scored{.weights = std::move(weights), .error = error};
  for (const double regret : regrets) scored.regrets.push_back({.shortfall = regret});
  return scored;
}

TEST(MixturesTest, TheyCountByTheirChanceOfBeingTheBest) {
  // The second is worse by 1 and 3 in turn: a mean of 2, with a standard error of 1. That leaves it
  // a chance of 29.5% under Student's t, but it has 1.48 times 15% more regret, which leaves 13.8%.
  // The third is always worse by the same. The last is only one standard error behind, but has over
  // five times the regret.
  const std::vector<ScoredMixture> all = {Scored({1, 0, 0}, {9, 9}), Scored({0, 1, 0}, {10, 12}),
                                          Scored({0, 0, 1}, {10, 10}), Scored({0, 0, 1}, {9, 90})};
  // Each also trails on both samples, so it keeps only a share of its chance.
  const Mixture weights = WeighByEvidence(Ranked(all), {});
  EXPECT_GT(weights[0], 1 / 1.1385);
  EXPECT_EQ(weights[2], 0);
  // A lead of 1.48 over the second supports half the move away from it, and none leads the first.
  EXPECT_THAT(FavourIncumbent({1, 0, 0}, all[0], all[1], {}),
              ElementsAre(DoubleNear(0.5, 0.01), DoubleNear(0.5, 0.01), 0));
  EXPECT_THAT(FavourIncumbent({0.5, 0.5, 0}, all[0], all[0], {}), ElementsAre(1, 0, 0));
}

TEST(MixturesTest, OneWildSampleDoesNotExcuseTrailingOnAllTheOthers) {
  // The second wins one sample by as much as it loses on the other 399 together.
  std::vector<ScoredMixture> two = {{{1, 0}, Around(1, false)}, {{0, 1}, Around(2, false)}};
  two[0].regrets[0].shortfall = 401;
  EXPECT_THAT(WeighByEvidence(Ranked(two), {}),
              ElementsAre(DoubleNear(1 / 1.05, 1e-6), DoubleNear(0.05 / 1.05, 1e-6)));
}

TEST(MixturesTest, ErrorBreaksTiesInRegret) {
  const std::vector<ScoredMixture> ranked =
      Ranked({Scored({1, 0, 0}, {3, 4}, /*error=*/9), Scored({0, 1, 0}, {3, 4}, /*error=*/2),
              Scored({0, 0, 1}, {30, 31}, /*error=*/1)});
  EXPECT_THAT(WeighByEvidence(ranked, {}), ElementsAre(0, 1, 0));
}

Dataset History(int samples, int a_day, const std::string& options) {
  Dataset data{.train = std::vector<int>(samples)};
  std::iota(data.train.begin(), data.train.end(), 0);
  std::vector<double> days(samples);
  std::ranges::transform(data.train, days.begin(), [&](int sample) { return sample / a_day; });
  data.timeline = Timeline(days, /*are_dates=*/false, Parse<v1::TableOptions>(options));
  return data;
}

TEST(HeldOutTest, EachFoldIsForecastFromEarlierSamplesAlone) {
  const TimeFolds folds = MakeTimeFolds(History(12, 1, "cost_delay: 2"));
  EXPECT_THAT(folds.held_out(), ElementsAre(4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_THAT(folds.FitOf(folds.folds.front()), ElementsAre(0, 1, 2));
  EXPECT_THAT(folds.HeldOutOf(folds.folds.front()), ElementsAre(4, 5));
  EXPECT_EQ(folds.FitOf(folds.folds.back()).back(), 8);
  EXPECT_THAT(folds.HeldOutOf(folds.tuning), ElementsAre(8));
}

TEST(HeldOutTest, TheGapAndWholeDaysSeparateTrainingStoppingAndJudging) {
  for (const int a_day : {1, 3, 7}) {
    for (const int gap : {0, 1, 5, 20}) {
      const Dataset data = History(200, a_day, absl::StrCat("time_gap: ", gap));
      const HeldOut sets = ShareOutSamples(data, /*work=*/1, nullptr);
      const auto are_apart = [&](const std::vector<int>& first, const std::vector<int>& second) {
        return first.back() + gap < second.front() && first.back() / a_day < second.front() / a_day;
      };
      EXPECT_TRUE(are_apart(sets.training, sets.stopping)) << a_day << " " << gap;
      EXPECT_TRUE(are_apart(sets.stopping, sets.judged)) << a_day << " " << gap;
      EXPECT_TRUE(are_apart(sets.early, sets.judged)) << a_day << " " << gap;
      EXPECT_TRUE(std::ranges::includes(sets.early, sets.weighed));
    }
  }
  EXPECT_THAT(ShareOutSamples(History(2, 1, ""), /*work=*/1, nullptr).judged, IsEmpty());
}

}  // namespace
}  // namespace solvent
