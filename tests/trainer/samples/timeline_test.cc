#include "trainer/samples/timeline.h"

#include <vector>

#include "tests/support/matchers.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Two samples on each of four days, saved newest first.
Timeline TwoADay(const std::string& options = "") {
  return {{4, 4, 3, 3, 2, 2, 1, 1}, /*are_dates=*/false, Parse<v1::TableOptions>(options)};
}

TEST(TimelineTest, NoCutSeparatesTheSamplesOfOneTime) {
  const std::vector<int> samples = TwoADay().InOrder({0, 1, 2, 3, 4, 5, 6, 7});
  EXPECT_THAT(samples, ElementsAre(6, 7, 4, 5, 2, 3, 0, 1));
  EXPECT_THAT(TwoADay().Periods(samples, /*length=*/5, /*count=*/2), ElementsAre(2, 6, 8));
  EXPECT_THAT(TwoADay().KnownAt(samples, 5), ElementsAre(6, 7, 4, 5));
  for (const char* options : {"time_gap: 1", "cost_delay: 3"})
    EXPECT_THAT(TwoADay(options).KnownAt(samples, 5), ElementsAre(6, 7)) << options;
  EXPECT_THAT(TwoADay("time_gap: 9").KnownAt(samples, 5), IsEmpty());
}

TEST(TimelineTest, BlocksFollowTimeAndGeneratedSamplesHaveNone) {
  const std::vector<int> samples = {0, 6, 1, 7};
  const std::vector<int> blocks = TwoADay().Blocks(samples);
  EXPECT_THAT(blocks, ElementsAre(blocks[0], blocks[1], blocks[0], blocks[1]));
  EXPECT_LT(blocks[1], blocks[0]);
  EXPECT_THAT(Timeline().Blocks(samples), IsEmpty());
}

}  // namespace
}  // namespace solvent
