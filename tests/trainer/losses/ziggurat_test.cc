#include "trainer/losses/ziggurat.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "gtest/gtest.h"

namespace solvent {
namespace {

TEST(ZigguratTest, FollowsTheNormalDistributionIntoBothTails) {
  constexpr int kDraws = 2'000'000;
  std::vector<double> normals(kDraws);
  KeyedRandom random(1, Purpose::kLoss);
  FillWithNormals(random, normals);
  for (int quarters = -17; quarters <= 17; ++quarters) {
    const double limit = quarters / 4.0;
    const double share = std::erfc(-limit / std::numbers::sqrt2) / 2;
    const auto below = std::ranges::count_if(normals, [&](double x) { return x < limit; });
    EXPECT_NEAR(below, share * kDraws, 4 * std::sqrt(kDraws * share * (1 - share))) << limit;
  }
}

}  // namespace
}  // namespace solvent
