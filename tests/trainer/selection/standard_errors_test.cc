#include "trainer/selection/distribution/standard_errors.h"

#include "tests/support/matchers.h"
#include "trainer/selection/distribution/cross_fit.h"
#include "trainer/selection/distribution/limits.h"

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
  v1::Distribution distribution;
  SetColumns(data, data.train, distribution);
  const Predictions errors =
      ByColumn(StandardErrors(data, data.train, forecast, spreads), distribution, /*entries=*/2);
  EXPECT_LT(distribution.columns(1), distribution.shared_columns());
  EXPECT_GE(distribution.columns(0), distribution.shared_columns());
  for (int day = 0; day < kDays; ++day) {
    for (const int column : distribution.columns())
      EXPECT_EQ(errors[day][column], day % 2 == 0 ? -3 : 3);
  }
}

TEST(CrossFitTest, NoPredictionRestsOnItselfOrOnALateRow) {
  const std::vector<CrossFitPart> parts = CrossFitParts(8, 6);
  ASSERT_EQ(parts.size(), 4);
  EXPECT_THAT(parts[0].asked, ElementsAre(4, 5));
  EXPECT_THAT(parts[0].fitted, ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(parts[2].fitted, ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(parts[3].asked, ElementsAre(6, 7));
  EXPECT_THAT(parts[3].fitted, ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(OrdersTest, ScenariosKeepThoseThatAlwaysHeldWhereTheForecastDoes) {
  // The fee is always the least, but never varies. The last price crosses the others.
  Dataset data{.cost_names = {"ask", "bid", "fee", "other"}};
  for (int day = 0; day < 40; ++day) {
    const double bid = 10 + day % 7;
    data.costs.insert(data.costs.end(), {bid + 0.5, bid, 9, 13.2});
    data.costs.back() += day % 2;
    data.train.push_back(day);
  }
  v1::Distribution distribution;
  SetColumns(data, data.train, distribution);
  SetLimits(data, distribution);
  const Predictions ones{4, {1, 1, 1, 1}};
  EXPECT_EQ(SetOrders(data, ones, distribution).size(), 1);
  const auto costs_around = [&](const Predictions& centres) {
    return CostsAt(distribution, data, 0, {centres, centres, ones}, 0, {{-2, 2, 5, 0}});
  };
  EXPECT_THAT(costs_around({4, {13, 12, 9, 13}}), ElementsAre(12.5, 12.5, 14, 13));
  EXPECT_THAT(costs_around({4, {12, 13, 9, 13}}), ElementsAre(10, 15, 14, 13));
}

}  // namespace
}  // namespace solvent
