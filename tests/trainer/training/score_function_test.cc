#include "trainer/training/score_function.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "gmock/gmock.h"

namespace solvent {
namespace {

// Two newsvendors, who pay 1 for each unit too many and 9 for each too few. With an order of
// N(m, s^2) and a demand d, the slope of the expected regret in m is 10 Phi((m - d) / s) - 9.
TEST(MirroredDrawsTest, GiveTheGradientOfTheExpectedRegret) {
  const std::vector<double> predicted = {12, 95};
  const std::vector<double> sigmas = {2, 4};
  const std::vector<double> demands = {10, 100};
  const auto regret = [&](Doubles orders) {
    double sum = 0;
    for (int k = 0; k < 2; ++k)
      sum += std::max(orders[k] - demands[k], 9 * (demands[k] - orders[k]));
    return sum;
  };
  constexpr int kPairs = 400'000;
  KeyedRandom random(0, Purpose::kLoss);
  std::vector<double> gradient(2);
  for (int i = 0; i < kPairs; ++i) {
    const MirroredDraws draws(predicted, sigmas, random);
    draws.AddGradient(regret(draws.first()) - regret(draws.second()), 1.0 / kPairs, gradient);
  }
  for (int k = 0; k < 2; ++k) {
    const double phi = std::erfc((demands[k] - predicted[k]) / sigmas[k] / std::numbers::sqrt2) / 2;
    // One pair's estimate has a standard deviation of under 17, so this is over three standard
    // errors.
    EXPECT_NEAR(gradient[k], 10 * phi - 9, 0.09) << k;
  }
}

}  // namespace
}  // namespace solvent
