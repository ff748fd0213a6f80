// Forecasters that work across series, on either shape of table.
#include <array>
#include <utility>

#include "common/keyed_random.h"
#include "tests/support/matchers.h"
#include "tests/support/spoil.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/forecasters/rows/indexed_columns.h"
#include "trainer/models/policies/scenarios.h"

namespace solvent {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::Not;
using ::testing::Pointwise;
using Kind = FeatureRole::Kind;
using Rows = ForecasterSpec::Rows;

constexpr int kDays = 120;

// A long table of shops. Each sells its level, and half as much again on promotion. The level
// doubles halfway through, and the last ten days are tested.
Dataset Shops(const std::vector<std::pair<std::string, double>>& sizes) {
  Dataset data{.feature_names = {"promotion", "lag", "level"}, .features_per_cost = true};
  data.feature_roles = {{Kind::kColumn}, {Kind::kLag}, {Kind::kLevel}};
  for (const auto& [name, size] : sizes) data.cost_names.push_back(name);
  KeyedRandom random(5, Purpose::kSample);
  for (int day = 0; day < kDays; ++day) {
    for (const auto& [name, size] : sizes) {
      const double level = size * (2 * day < kDays ? 1 : 2);
      const double promotion = random.Uniform(0, 1) < 0.3 ? 1 : 0;
      data.features.insert(data.features.end(), {promotion, level * random.Uniform(0, 2), level});
      data.costs.push_back(level * (1 + promotion / 2));
    }
    (day < kDays - 10 ? data.train : data.test).push_back(day);
  }
  return data;
}

Dataset ThreeShops() { return Shops({{"kiosk", 2}, {"shop", 50}, {"hall", 3000}}); }

// The same numbers with a row a day.
Dataset Widened(Dataset data) {
  const std::vector<std::string> stems = std::exchange(data.feature_names, {});
  const std::vector<FeatureRole> roles = std::exchange(data.feature_roles, {});
  for (int k = 0; k < data.cost_count(); ++k) {
    for (size_t f = 0; f < stems.size(); ++f) {
      data.feature_names.push_back(absl::StrCat(stems[f], "_", data.cost_names[k]));
      data.feature_roles.push_back({roles[f].kind, k});
    }
  }
  data.features_per_cost = false;
  return data;
}

v1::Forecaster FitTo(const Dataset& data, const ForecasterSpec& spec) {
  Tuning tuning{.penalty = 1e-3, .steps = 600, .rounds = {80}};
  return *FitForecaster(spec, data, {.samples = data.train}, tuning);
}

Predictions OnTest(const v1::Forecaster& forecaster, const Dataset& data) {
  return MakeForecaster(forecaster)->Predict(data, WithoutTasks(data.test));
}

// Returns one cost's forecasts over its true values, on the test samples.
std::vector<double> RatiosToTruth(const v1::Forecaster& forecaster, const Dataset& data, int cost) {
  const Predictions forecasts = OnTest(forecaster, data);
  std::vector<double> ratios(data.test.size());
  for (size_t i = 0; i < ratios.size(); ++i)
    ratios[i] = forecasts[i][cost] / data.Costs(data.test[i])[cost];
  return ratios;
}

ForecasterSpec InLevels(std::string_view kind = kRidgeKind) {
  return {.name = "one", .kind = kind, .rows = Rows::kForEachCost, .in_level_units = true};
}

v1::Inputs InputsOf(const Dataset& data) {
  v1::Inputs inputs;
  inputs.mutable_feature_names()->Assign(data.feature_names.begin(), data.feature_names.end());
  inputs.mutable_cost_names()->Assign(data.cost_names.begin(), data.cost_names.end());
  inputs.set_features_per_cost(data.features_per_cost);
  return inputs;
}

TEST(SeriesForecasterTest, OneModelServesSmallAndLargeSeriesAndANewOne) {
  const Dataset later = Shops({{"new", 400}, {"hall", 3000}, {"kiosk", 2}});
  for (const std::string_view kind : {kRidgeKind, kTreesKind, kMlpKind}) {
    const v1::Forecaster fitted = FitTo(ThreeShops(), InLevels(kind));
    for (int k = 0; k < 3; ++k)
      EXPECT_THAT(RatiosToTruth(fitted, later, k), Each(DoubleNear(1, 0.1))) << kind << k;
  }
  EXPECT_THAT(RatiosToTruth(FitTo(ThreeShops(), {}), later, 2), Not(Each(DoubleNear(1, 0.5))));
}

TEST(SeriesForecasterTest, ANewSeriesIsLeftToAForecasterThatSeesItsLevel) {
  v1::Forecast forecast = ForecastBy(FitTo(ThreeShops(), {.kind = kConstantKind}));
  *forecast.mutable_for_new_series() = FitTo(ThreeShops(), InLevels());
  const Dataset later = Shops({{"new", 4}, {"hall", 3000}});
  const Predictions mixed =
      MakeMixture(forecast, forecast.mean())->Predict(later, WithoutTasks(later.test));
  EXPECT_EQ(mixed[0][0], OnTest(forecast.for_new_series(), later)[0][0]);
  EXPECT_EQ(mixed[0][1], OnTest(forecast.forecasters(0), later)[0][1]);
}

// Forty shops, of which every third closes on the days of a promotion. Their means do not tell
// which.
Dataset SomeShopsClose() {
  std::vector<std::pair<std::string, double>> sizes(40);
  for (int k = 0; k < sizes.size(); ++k) sizes[k] = {absl::StrCat("shop", k), 10 + k % 13};
  Dataset data = Shops(sizes);
  for (size_t row = 0; row < data.costs.size(); ++row) {
    if (row % sizes.size() % 3 == 0 && data.features[3 * row] == 1) data.costs[row] = 0;
  }
  return data;
}

TEST(SeriesForecasterTest, TreesSplitOnAnySetOfLabels) {
  const Dataset data = SomeShopsClose();
  const v1::Forecaster fitted = FitTo(data, InLevels(kTreesKind));
  EXPECT_THAT(fitted.trees().components(0).trees(0).labels(), Not(testing::IsEmpty()));
  EXPECT_THAT(OnTest(fitted, data).costs, Pointwise(DoubleNear(1), Doubles(data.costs).last(400)));
}

TEST(SeriesForecasterTest, AWideTableGivesWhatALongOneDoes) {
  const Dataset wide = Widened(ThreeShops());
  EXPECT_THAT(
      OnTest(FitTo(wide, InLevels()), wide).costs,
      Pointwise(DoubleNear(0.05), OnTest(FitTo(ThreeShops(), InLevels()), ThreeShops()).costs));
}

TEST(SeriesForecasterTest, AColumnOfSmallNumbersIsNotDrownedByOneOfLargeNumbers) {
  // A promotion raises the two demands and halves the price, which has far fewer units.
  Dataset data = Shops({{"price", 0.01}, {"a", 1000}, {"b", 1000}});
  for (int day = 0; day < kDays; ++day) {
    if (data.Features(day)[0] == 1) data.costs[size_t{3} * day] /= 3;
  }
  data.bound_columns = {"price", "demand", "demand"};
  EXPECT_THAT(RatiosToTruth(FitTo(data, InLevels(kTreesKind)), data, 0), Each(DoubleNear(1, 0.2)));
}

TEST(SeriesForecasterTest, ASeriesThatHasStoppedIsForecastNearZeroAndNeverBelow) {
  Dataset data = Shops({{"closed", 0}, {"shop", 50}, {"hall", 3000}});
  // A promotion now lowers sales, which would take a level of zero below it.
  for (int day = 0; day < kDays; ++day) {
    for (int k = 1; k < 3; ++k) {
      if (data.FeaturesOfCost(day, k)[0] == 1) data.costs[day * 3 + k] /= 3;
    }
  }
  const Predictions forecasts = OnTest(FitTo(data, InLevels()), data);
  for (size_t i = 0; i < data.test.size(); ++i) EXPECT_THAT(forecasts[i][0], DoubleNear(1, 1));
  EXPECT_THAT(forecasts.costs, Each(Ge(0)));
}

// Each of three hours' prices is the load of the next hour.
Dataset Hours() {
  Dataset data{.feature_names = {"load", "hour", "weekday"},
               .cost_names = {"h0", "h1", "h2"},
               .features_per_cost = true};
  KeyedRandom random(6, Purpose::kSample);
  for (int day = 0; day < kDays; ++day) {
    const std::array loads = {random.Uniform(5, 9), random.Uniform(5, 9), random.Uniform(5, 9)};
    for (int hour = 0; hour < 3; ++hour) {
      data.features.insert(data.features.end(), {loads[hour], 1.0 * hour, 1.0 * (day % 7)});
      data.costs.push_back(loads[(hour + 1) % 3]);
    }
    (day < kDays - 10 ? data.train : data.test).push_back(day);
  }
  return data;
}

TEST(SeriesForecasterTest, OnWholeSamplesEachCostSeesTheOthersFeatures) {
  Dataset data = Hours();
  const v1::Forecaster fitted = FitTo(data, {.rows = Rows::kForEachSample});
  EXPECT_THAT(fitted.row_for_each_sample().own_features(), ElementsAre(0));
  EXPECT_THAT(fitted.row_for_each_sample().shared_features(), ElementsAre(2));
  for (int k = 0; k < 3; ++k)
    EXPECT_THAT(RatiosToTruth(fitted, data, k), Each(DoubleNear(1, 1e-3)));

  // The second hour is now a cost that is new, and the last day lacks the first hour.
  data.cost_names[1] = "new";
  data.absent.resize(data.costs.size());
  data.absent[data.costs.size() - 3] = true;
  const Predictions forecasts = OnTest(fitted, data);
  EXPECT_NEAR(forecasts[0][2], data.Costs(data.test[0])[2], 1e-3);
  EXPECT_NEAR(forecasts[0][1], 7, 2);
  EXPECT_EQ(forecasts[9][0], 0);
}

TEST(SeriesForecasterTest, ATrendGoesOnForAsLongAgainAsItWasSeen) {
  Dataset data{.feature_names = {"x"}, .cost_names = {"demand"}};
  std::vector<double> times;
  for (int day = 0; day <= 100; ++day) {
    data.train.push_back(day);
    times.push_back(day);
  }
  times.insert(times.end(), {150, 900});
  data.test = {101, 102};
  data.features.resize(times.size());
  for (const double time : times) data.costs.push_back(50 + time);
  data.timeline = Timeline(times, /*are_dates=*/false, {});
  const v1::Forecaster fitted = FitTo(data, {.has_trend = true});
  EXPECT_THAT(OnTest(fitted, data).costs, ElementsAre(DoubleNear(200, 0.1), DoubleNear(250, 0.1)));
  data.timeline = Timeline();
  EXPECT_THAT(OnTest(fitted, data).costs, Each(DoubleNear(150, 0.1)));
}

TEST(SeriesForecasterTest, ASpoiledMessageIsRefusedOrPredicts) {
  ForecasterSpec trending = InLevels();
  trending.has_trend = true;
  for (const auto& [data, spec] :
       {std::pair(ThreeShops(), trending), std::pair(SomeShopsClose(), InLevels(kTreesKind)),
        std::pair(Widened(ThreeShops()), InLevels()),
        std::pair(Hours(), ForecasterSpec{.rows = Rows::kForEachSample})}) {
    const v1::Forecaster fitted = FitTo(data, spec);
    ASSERT_THAT(CheckForecaster(fitted, InputsOf(data)), IsOk());
    int refused = 0;
    for (int seed = 0; seed < 300; ++seed) {
      KeyedRandom random(seed, Purpose::kSample);
      v1::Forecaster spoiled = fitted;
      SpoilOneField(spoiled, random);
      const bool is_valid = CheckForecaster(spoiled, InputsOf(data)).ok();
      refused += is_valid ? 0 : 1;
      if (!is_valid || spoiled.corrects_forecast()) continue;
      ASSERT_EQ(OnTest(spoiled, data).costs.size(), 10 * data.cost_count());
    }
    EXPECT_GT(refused, 60);
  }
}

std::optional<v1::RowForEachCost> IndexedIn(std::vector<std::string> costs,
                                            std::vector<std::string> features) {
  return FindIndexedColumns({.feature_names = std::move(features), .cost_names = std::move(costs)});
}

TEST(IndexedColumnsTest, AColumnBelongsToTheCostsThatHaveItsIndex) {
  const v1::RowForEachCost layout =
      *IndexedIn({"rhs:demand_s2_p1", "rhs:demand_s2_p10", "rhs:demand_s3_p1", "rhs:demand_s3_p10"},
                 {"holiday", "Rain s3", "Rain s2", "promo[s2,p1]", "promo[s2,p10]", "promo[s3,p1]",
                  "promo[s3,p10]", "stock_s2_p1"});
  EXPECT_THAT(layout.shared_features(), ElementsAre(0, 7));
  EXPECT_THAT(layout.own_features(), ElementsAre(3, 2, 4, 2, 5, 1, 6, 1));
}

TEST(IndexedColumnsTest, ACostsLabelsAreTheSharedPartsOfItsIndexAndItself) {
  EXPECT_THAT(LabelsOfCosts({"d_s2_p1", "d_s2_p10", "d_s3_p1"}),
              ElementsAre(0, 0, 0, 0, 1, 1, 1, 0, 2));
}

TEST(IndexedColumnsTest, IndicesMayBePaddedOrBeWordsOfAnyLength) {
  EXPECT_THAT(
      IndexedIn({"price00", "price01", "price02"}, {"lag1_2", "lag1_1", "lag1_0"})->own_features(),
      ElementsAre(2, 1, 0));
  EXPECT_THAT(
      IndexedIn({"rye", "white bread", "cake"}, {"cake promo", "rye promo", "white bread promo"})
          ->own_features(),
      ElementsAre(1, 2, 0));
  EXPECT_FALSE(IndexedIn({"rhs:steel", "rhs:power", "rhs:wages"}, {"rain", "steel stock"}));
}

TEST(SeriesScenariosTest, CostsAreFoundByNameAndANewOneBorrowsErrors) {
  auto policy = Parse<v1::Distribution>(R"(
      errors: [-0.3, -0.1, -2, 0.3, 0.1, 0.2] columns: [1, 2] column_count: 3 shared_columns: 1
      least_spreads: [1, 1] spread_units: [1, 1] lows: [0, 0] highs: [inf, inf])");
  Dataset data = Shops({{"new", 1}, {"b", 1}, {"ended", 1}, {"a", 1}});
  data.forecasts = data.costs;
  *policy.mutable_spread() =
      ForecastBy(FitTo(data, {.kind = kConstantKind, .corrects_forecast = true}));
  data.absent.resize(data.costs.size());
  data.absent[2] = true;
  const auto inputs = Parse<v1::Inputs>("cost_names: ['a', 'b']");
  const v1::Distribution other = ForCosts(policy, inputs.cost_names(), data.cost_names);
  const std::vector<Case> cases = WithoutTasks({{0}});
  const Outlook outlook =
      SpreadOut(other, data, cases, Locate(other, data, cases, {4, {10, 20, 0, 30}}));
  ASSERT_EQ(outlook.scenarios.size(), 2);
  EXPECT_THAT(outlook.scenarios[0].costs, Pointwise(DoubleNear(1e-6), {7, 0, 0, 27}));
  EXPECT_THAT(outlook.scenarios[1].costs, Pointwise(DoubleNear(1e-6), {13, 24, 0, 33}));
}

}  // namespace
}  // namespace solvent
