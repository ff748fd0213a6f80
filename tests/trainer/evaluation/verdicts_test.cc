#include "trainer/evaluation/verdicts.h"

#include <string>

#include "gmock/gmock.h"

namespace solvent {
namespace {

using ::testing::EndsWith;

v1::Comparison Gain(double gain, double noise) {
  v1::Comparison comparison;
  comparison.set_challenger("the model");
  comparison.set_reference("ridge");
  comparison.set_absolute_gain(gain);
  comparison.mutable_absolute_gain_interval()->set_low(gain - noise);
  comparison.mutable_absolute_gain_interval()->set_high(gain + noise);
  return comparison;
}

std::string Said(double gain, double noise) { return VerdictOf(Gain(gain, noise)); }

TEST(VerdictsTest, OneSentenceSaysWhoIsBetterByHowMuchAndHowSurely) {
  EXPECT_EQ(Said(-0.003154, 0.00668),
            "Ridge is better than the model by 0.003 per decision, which is within the noise "
            "(±0.007).");
  EXPECT_EQ(Said(148.26, 31.7),
            "The model is better than ridge by 150 per decision, which is beyond the noise (±30).");
}

TEST(VerdictsTest, NoGainIsRoundedAwayOrSpelledOutInFull) {
  EXPECT_THAT(Said(76.6, 26.2), EndsWith("by 77 per decision, which is beyond the noise (±26)."));
  EXPECT_THAT(Said(0.00021, 7),
              EndsWith("by 0.0002 per decision, which is within the noise (±7)."));
  EXPECT_THAT(Said(1234567, 1.44),
              EndsWith("by 1230000 per decision, which is beyond the noise (±1.4)."));
  EXPECT_THAT(Said(0.3, 0), EndsWith("by 0.3 per decision, with no noise in that."));
}

TEST(VerdictsTest, AGainNearItsNoiseKeepsTheDigitsThatTellThemApart) {
  EXPECT_THAT(Said(5.4, 5.2), EndsWith("by 5.4 per decision, which is beyond the noise (±5.2)."));
  EXPECT_THAT(Said(5.21, 5.24),
              EndsWith("by 5.21 per decision, which is within the noise (±5.24)."));
}

TEST(VerdictsTest, TreesAreMany) {
  v1::Comparison comparison = Gain(-9, 2);
  comparison.set_reference("boosted trees");
  EXPECT_THAT(VerdictOf(comparison),
              testing::StartsWith("Boosted trees are better than the model"));
}

TEST(VerdictsTest, ATieNamesNoWinner) {
  EXPECT_EQ(Said(0, 0), "The model and ridge do equally well.");
  EXPECT_EQ(Said(0, 0.42), "The model and ridge do equally well on average, give or take 0.4.");
}

TEST(VerdictsTest, FailuresComeBeforeAnyGain) {
  v1::Comparison comparison = Gain(8, 3);
  comparison.set_challenger_failures(2);
  EXPECT_EQ(
      VerdictOf(comparison),
      "Ridge is better than the model, since 0 of its decisions failed, against 2. Where both "
      "decide, the model is better than ridge by 8 per decision, which is beyond the noise "
      "(±3).");
}

}  // namespace
}  // namespace solvent
