#include "trainer/evaluation/comparison.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "common/keyed_random.h"
#include "tests/support/matchers.h"
#include "trainer/samples/timeline.h"

namespace solvent {
namespace {

using ::testing::HasSubstr;

// The 97.5th percentiles of Student's t have closed forms for one and two degrees of freedom.
const double kStudent1 = std::tan(0.475 * std::numbers::pi);
const double kStudent2 = 0.95 / std::sqrt(2 * 0.975 * 0.025);

// Each absolute regret is ten times the relative one.
std::vector<MeanRegret> Means(const std::vector<double>& regrets) {
  std::vector<MeanRegret> means(regrets.size());
  for (size_t i = 0; i < regrets.size(); ++i)
    means[i].Add({.shortfall = 10 * regrets[i], .relative = regrets[i]});
  return means;
}

v1::Comparison Between(const std::vector<double>& ours, const std::vector<double>& theirs,
                       const TestDesign& design = {}) {
  return Compare({.name = "ours", .by_sample = Means(ours), .by_task = Means({0, 0})},
                 {.name = "theirs", .by_sample = Means(theirs), .by_task = Means({1, 3})}, design);
}

TEST(ComparisonTest, APairedIntervalByHand) {
  // The differences 3, 4 and 5 have a standard error of 1 / sqrt(3), whatever the pairs share.
  const v1::Comparison comparison = Between({10, 500, 90}, {13, 504, 95});
  EXPECT_DOUBLE_EQ(comparison.gain(), 4);
  EXPECT_NEAR(comparison.gain_interval().low(), 4 - kStudent2 / std::sqrt(3), 1e-9);
  EXPECT_NEAR(comparison.absolute_gain_interval().high(), 40 + 10 * kStudent2 / std::sqrt(3), 1e-9);
  EXPECT_THAT(
      comparison.verdict(),
      HasSubstr("Ours is better than theirs by 40 per decision, which is beyond the noise"));
  EXPECT_THAT(
      Between({13, 504, 95}, {10, 500, 90}).verdict(),
      HasSubstr("Theirs is better than ours by 40 per decision, which is beyond the noise"));
}

TEST(ComparisonTest, TheVerdictFollowsTheObjectiveWhereRatiosDisagree) {
  TestScores ours{.name = "ours", .by_sample = std::vector<MeanRegret>(3)};
  TestScores theirs{.name = "theirs", .by_sample = std::vector<MeanRegret>(3)};
  for (int i = 0; i < 3; ++i) {
    ours.by_sample[i].Add({.shortfall = 9, .relative = 0.1});
    theirs.by_sample[i].Add({.shortfall = 3, .relative = 0.5});
  }
  EXPECT_THAT(Compare(ours, theirs, {}).verdict(),
              HasSubstr("Theirs is better than ours by 6 per decision"));
}

TEST(ComparisonTest, NoGainMakesUpForAFailedDecision) {
  TestScores ours{.name = "ours", .by_sample = Means({0, 0, 0})};
  ours.by_sample[2].Add({.failed = true});
  const v1::Comparison comparison =
      Compare(ours, {.name = "theirs", .by_sample = Means({5, 5, 900})}, {});
  EXPECT_DOUBLE_EQ(comparison.absolute_gain(), 50);
  EXPECT_THAT(comparison.verdict(),
              HasSubstr("Theirs is better than ours, since 0 of its decisions failed, against 1."));
}

TEST(ComparisonTest, DrawnTasksWidenTheInterval) {
  const v1::Comparison comparison = Between({0, 0, 0}, {3, 4, 5}, {.drawn_tasks = true});
  EXPECT_NEAR(comparison.gain_interval().high(),
              4 + std::hypot(kStudent2 / std::sqrt(3), kStudent1), 1e-9);
  EXPECT_THAT(comparison.verdict(), HasSubstr("within the noise"));
}

TEST(ComparisonTest, OneSampleProvesNothing) {
  EXPECT_FALSE(Between({0}, {1}).has_gain_interval());
  EXPECT_THAT(Between({0}, {1}).verdict(), HasSubstr("too few samples to tell that from noise"));
}

TEST(ComparisonTest, OnlySerialIntervalsCoverCorrelatedDays) {
  const auto covered = [](const Timeline& timeline) {
    std::vector<int> samples(240);
    std::iota(samples.begin(), samples.end(), 0);
    int count = 0;
    for (int seed = 0; seed < 300; ++seed) {
      KeyedRandom random(seed, Purpose::kSample);
      std::vector<double> days = {random.Normal()};
      while (days.size() < 240) days.push_back(0.7 * days.back() + random.Normal());
      const v1::Interval interval =
          Between(std::vector<double>(240), days, {.blocks = timeline.Blocks(samples)})
              .gain_interval();
      count += interval.low() < 0 && interval.high() > 0 ? 1 : 0;
    }
    return count / 300.0;
  };
  EXPECT_GT(covered(Timeline({}, false, {})), 0.9);
  EXPECT_LT(covered(Timeline()), 0.7);
}

TEST(ComparisonTest, ChoicesAndVerdictsAgreeAndCountEachDayOnce) {
  // Thirty stores, listed store by store, share each of six days' luck.
  std::vector<int> samples(180);
  std::iota(samples.begin(), samples.end(), 0);
  std::vector<double> days(samples.size());
  for (const int sample : samples) days[sample] = sample % 6;
  const std::vector<int> blocks = Timeline(days, false, {}).Blocks(samples);
  for (int seed = 0; seed < 100; ++seed) {
    std::vector<double> gains;
    std::vector<CaseRegret> theirs;
    for (const int sample : samples) {
      gains.push_back(KeyedRandom(seed, Purpose::kSample, sample % 6).Normal(1, 1));
      theirs.push_back({.shortfall = gains.back()});
    }
    const std::vector<CaseRegret> ours(theirs.size());
    const double evidence = Evidence(ours, theirs, blocks);
    EXPECT_NEAR(evidence, Evidence(std::span(ours).first(6), std::span(theirs).first(6), {}), 1e-9);
    EXPECT_EQ(Advantage(Between(std::vector<double>(180), gains, {.blocks = blocks})) > 0,
              evidence > kClearEvidence);
  }
}

}  // namespace
}  // namespace solvent
