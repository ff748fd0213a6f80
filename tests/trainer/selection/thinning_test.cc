#include "trainer/selection/distribution/thinning.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "common/keyed_random.h"
#include "gmock/gmock.h"

namespace solvent {
namespace {

using testing::DoubleNear;
using testing::UnorderedElementsAre;

std::vector<double> Thinned(const Predictions& errors, const std::vector<double>& chances) {
  std::vector<int> columns(errors.width);
  std::iota(columns.begin(), columns.end(), 0);
  Predictions thinned{errors.width, std::vector<double>(chances.size() * errors.width)};
  ThinErrors(errors, columns, chances, thinned);
  return thinned.costs;
}

TEST(ThinErrorsTest, AScenarioOfLittleChanceStandsInTheTail) {
  EXPECT_THAT(Thinned({1, {4, 1, 10, 3, 2}}, {0.8, 0.2}),
              testing::ElementsAre(DoubleNear(2.5, 1e-12), DoubleNear(10, 1e-12)));
}

TEST(ThinErrorsTest, OneColumnGivesTheMeansOfItsQuantileRanges) {
  // The middle value counts half on each side: (1 + 2 + 3 / 2) / 2.5 and (3 / 2 + 4 + 10) / 2.5.
  EXPECT_THAT(Thinned({1, {4, 1, 10, 3, 2}}, {0.5, 0.5}),
              UnorderedElementsAre(DoubleNear(1.8, 1e-12), DoubleNear(6.2, 1e-12)));
  EXPECT_THAT(Thinned({1, {4, std::nan(""), 2}}, {0.5, 0.5}), UnorderedElementsAre(2, 4));
}

TEST(ThinErrorsTest, KeepsMeansSpreadsAndCorrelations) {
  // The first two columns have a correlation of -0.8. The third is on its own, with a mean of 1.
  KeyedRandom random(0, Purpose::kScenarios);
  std::vector<double> errors;
  for (int row = 0; row < 4000; ++row) {
    const double shared = random.Normal();
    errors.insert(errors.end(), {shared, -0.8 * shared + 0.6 * random.Normal(), random.Normal(1)});
  }
  constexpr size_t kCount = 64;
  const std::vector<double> thinned = Thinned({3, errors}, std::vector(kCount, 1.0 / kCount));
  const auto mean_product = [&](size_t a, size_t b) {
    double sum = 0;
    for (size_t s = 0; s < kCount; ++s) sum += thinned[3 * s + a] * thinned[3 * s + b];
    return sum / kCount;
  };
  EXPECT_NEAR(mean_product(0, 0), 1, 0.08);
  EXPECT_NEAR(mean_product(2, 2), 2, 0.12);
  EXPECT_NEAR(mean_product(0, 1), -0.8, 0.12);
  EXPECT_NEAR(mean_product(0, 2), 0, 0.3);
}

}  // namespace
}  // namespace solvent
