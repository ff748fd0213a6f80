#include "trainer/evaluation/tail_measure.h"

#include "tests/support/matchers.h"
#include "trainer/evaluation/comparison.h"

namespace solvent {
namespace {

TEST(TailMeasureTest, TheTailIsTheWorstShareInEitherSense) {
  const std::vector<double> objectives = {4, 1, 10, 3, 2};
  EXPECT_DOUBLE_EQ((TailMeasure{.share = 0.4}.TailMean(objectives)), 7);
  // One and a half samples: (10 + 4 / 2) / 1.5.
  EXPECT_DOUBLE_EQ((TailMeasure{.share = 0.3}.TailMean(objectives)), 8);
  EXPECT_DOUBLE_EQ((TailMeasure{.share = 0.01}.TailMean(objectives)), 10);
  EXPECT_DOUBLE_EQ((TailMeasure{.share = 0.4, .sign = -1}.TailMean(objectives)), 1.5);
}

TEST(TailMeasureTest, AComparisonFollowsTheMeasure) {
  const auto scores = [](std::string name, double usual, double bad) {
    TestScores all{.name = std::move(name)};
    for (int i = 0; i < 100; ++i) {
      const double objective = i % 10 == 0 ? bad : usual;
      all.by_sample.emplace_back().Add(CaseRegret{.objective = objective, .shortfall = objective});
    }
    return all;
  };
  const TestScores safe = scores("the safe plan", 10, 12);
  const TestScores bold = scores("the bold plan", 5, 30);
  EXPECT_NEAR(Compare(safe, bold, {}).absolute_gain(), 7.5 - 10.2, 1e-9);
  const v1::Comparison by_tail = Compare(safe, bold, {.measure = {.weight = 1}});
  EXPECT_NEAR(by_tail.absolute_gain(), 30 - 12, 1e-9);
  EXPECT_THAT(by_tail.verdict(), testing::HasSubstr("in the mean of the worst 10%"));
  EXPECT_NEAR(Compare(safe, bold, {.measure = {.weight = 0.5}}).absolute_gain(), (18 - 2.7) / 2,
              1e-9);
}

}  // namespace
}  // namespace solvent
