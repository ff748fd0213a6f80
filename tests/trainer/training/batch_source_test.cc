#include "trainer/training/batch_source.h"

#include "gtest/gtest.h"

namespace solvent {
namespace {

TEST(SpareStepsTest, QuickSmallStepsGetTheMost) { EXPECT_EQ(SpareSteps(0.025, 400'000), 12); }

TEST(SpareStepsTest, SlowerStepsGetFewer) {
  EXPECT_EQ(SpareSteps(0.125, 400'000), 4);
  EXPECT_EQ(SpareSteps(32, 400'000), 0);
}

TEST(SpareStepsTest, LargerStepsGetFewer) {
  EXPECT_EQ(SpareSteps(0.025, 4 << 20), 2);
  EXPECT_EQ(SpareSteps(0.025, 10 << 20), 0);
}

TEST(SpareStepsTest, UnmeasuredStepsMayBeSlowAndGetNone) { EXPECT_EQ(SpareSteps(0, 1), 0); }

}  // namespace
}  // namespace solvent
