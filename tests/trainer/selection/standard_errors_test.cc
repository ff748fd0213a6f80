#include "trainer/selection/scenarios/standard_errors.h"

#include "tests/support/matchers.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

TEST(StandardErrorsTest, ASeriesWithFewErrorsBorrowsThoseOfTheSameDays) {
  // The old series misses by 6 either way, at a spread of 2. The young one has only the last day.
  Dataset data{.cost_names = {"old", "young"}, .features_per_cost = true};
  constexpr int kDays = 40;
  for (int day = 0; day < kDays; ++day) {
    const bool is_last = day == kDays - 1;
    data.costs.insert(data.costs.end(), {day % 2 == 0 ? -6.0 : 6.0, is_last ? 6.0 : 0.0});
    data.absent.insert(data.absent.end(), {false, !is_last});
    data.train.push_back(day);
  }
  const Predictions forecast{2, std::vector<double>(data.costs.size(), 0)};
  const Predictions spreads{2, std::vector<double>(data.costs.size(), 2)};
  v1::ScenarioPolicy policy;
  SetErrors(data, data.train, forecast, spreads, /*entries=*/2, /*count=*/2, policy);
  EXPECT_THAT(policy.errors(), ElementsAre(testing::DoubleEq(-3), testing::DoubleEq(-3),
                                           testing::DoubleEq(3), testing::DoubleEq(3)));
  EXPECT_THAT(policy.other_errors(), ElementsAre(testing::DoubleEq(-3), testing::DoubleEq(3)));
}

}  // namespace
}  // namespace solvent
