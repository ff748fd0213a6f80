#include "common/keyed_random.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "gmock/gmock.h"

namespace solvent {
namespace {

TEST(KeyedRandomTest, EachPartOfTheKeyGivesAnotherStream) {
  std::set<std::uint64_t> first_draws;
  for (int key = 0; key < 128; ++key) {
    const Purpose purpose = key % 2 == 0 ? Purpose::kSample : Purpose::kLoss;
    first_draws.insert(KeyedRandom(key / 2 % 4, purpose, key / 8 % 4, key / 32).Bits());
  }
  EXPECT_EQ(first_draws.size(), 128);
  EXPECT_EQ(KeyedRandom(1, Purpose::kLoss, 2, 3).Bits(),
            KeyedRandom(1, Purpose::kLoss, 2, 3).Bits());
}

TEST(KeyedRandomTest, NormalDrawsHaveTheirMoments) {
  constexpr int kDraws = 100'000;
  KeyedRandom random(0, Purpose::kSample);
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double value = random.Normal(3, 2);
    sum += value;
    squares += (value - 3) * (value - 3);
  }
  EXPECT_NEAR(sum / kDraws, 3, 0.03);
  EXPECT_NEAR(squares / kDraws, 4, 0.08);
}

TEST(KeyedRandomTest, ManyNormalsFollowTheirDistributionIntoBothTails) {
  constexpr int kDraws = 1'000'001;
  std::vector<double> normals(kDraws);
  KeyedRandom(1, Purpose::kLoss).FillWithNormals(normals);
  EXPECT_NE(normals.back(), 0);
  for (int halves = -8; halves <= 8; ++halves) {
    const double limit = halves / 2.0;
    const double share = std::erfc(-limit / std::numbers::sqrt2) / 2;
    const auto below = std::ranges::count_if(normals, [&](double x) { return x < limit; });
    EXPECT_NEAR(below, share * kDraws, 4 * std::sqrt(kDraws * share * (1 - share))) << limit;
  }
  // Neighbours come from one point, and must still be unrelated.
  double products = 0;
  for (int i = 1; i < kDraws; ++i) products += normals[i - 1] * normals[i];
  EXPECT_NEAR(products, 0, 4 * std::sqrt(kDraws));
}

TEST(KeyedRandomTest, EveryPermutationComesUp) {
  KeyedRandom random(0, Purpose::kSampleOrder);
  std::set<std::vector<int>> seen;
  for (int i = 0; i < 500; ++i) seen.insert(random.Permutation(4));
  EXPECT_EQ(seen.size(), 24);
  EXPECT_THAT(seen, testing::Each(testing::UnorderedElementsAre(0, 1, 2, 3)));
}

}  // namespace
}  // namespace solvent
