#include "cli/progress.h"

#include <algorithm>
#include <string>

#include "tests/support/matchers.h"

namespace solvent {
namespace {

TEST(ProgressBarTest, ALogGetsALineEachMinuteThoughNothingChanges) {
  const auto job = Parse<v1::Job>("state: JOB_STATE_RUNNING progress { stage: 'testing' }");
  testing::internal::CaptureStderr();
  ProgressBar bar;
  for (int seconds = 0; seconds <= 600; seconds += 10)
    bar.Update(job, absl::FromUnixSeconds(1'000'000 + seconds));
  EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), 13);
}

}  // namespace
}  // namespace solvent
