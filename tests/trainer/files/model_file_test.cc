#include "trainer/files/programs/model_file.h"

#include "absl/strings/str_replace.h"
#include "common/validation.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/spoil.h"

namespace solvent {
namespace {

constexpr const char* kLp = R"(\ The tiny knapsack.
Maximize
 value: 10 a + 7 b + 4 c
Subject To
 weight: 5 a + 4 b + 3 c <= 7
 spare: a + b <= 2
Binary
 a b c
End
)";

constexpr const char* kMps = R"(NAME tiny
OBJSENSE
    MAX
ROWS
 N value
 L weight
COLUMNS
 a value 10 weight 5
 b value 7 weight 4
 c value 4 weight 3
RHS
 rhs weight 7
BOUNDS
 BV bound a
 BV bound b
 BV bound c
ENDATA
)";

absl::StatusOr<v1::Milp> Lp(const std::string& from, const std::string& to) {
  return ReadModelFile("m.lp", absl::StrReplaceAll(kLp, {{from, to}}));
}
absl::StatusOr<v1::Milp> Mps(const std::string& from, const std::string& to) {
  return ReadModelFile("m.MPS", absl::StrReplaceAll(kMps, {{from, to}}));
}

TEST(ModelFileTest, FilesAsToolsWriteThemGiveTheSameOptimum) {
  for (const absl::StatusOr<v1::Milp>& milp :
       {Lp("", ""), Lp("\n", "\r\n"), Lp("\n", "\r"), Lp("\\ The", "\xEF\xBB\xBF\\ The"),
        Lp("Maximize", "MAX"), Lp("Maximize\n value:", "Maximize value:"), Lp("Subject To", "s.t."),
        Lp("5 a", "2 a + 3 a"), Mps("", ""), Mps("\n", "\r\n"), Mps(" ", "\t"),
        Mps("\n    MAX", " MAX"), Mps("\n    MAX", " MAXIMIZE"),
        Mps("NAME tiny\nOBJSENSE\n    MAX", "*SENSE:Maximize\nNAME tiny"),
        Mps(" L weight", " L weight\n N unused")}) {
    ASSERT_THAT(milp, IsOk());
    EXPECT_EQ(SolveProgram(*milp).objective(), 11) << milp->DebugString();
    EXPECT_THAT(milp->objective(), testing::ElementsAre(10, 7, 4));
    EXPECT_THAT(milp->variable_names(), testing::ElementsAre("a", "b", "c"));
  }
}

TEST(ModelFileTest, WhatWouldBeMisreadIsRefused) {
  EXPECT_THAT(ReadModelFile("m.txt", kLp),
              IsRefused("m.txt: a model file's name must end in .lp or .mps"));
  EXPECT_THAT(ReadModelFile("m.lp", ""), IsRefused("empty"));
  EXPECT_THAT(Lp("Maximize", "Maximise"), IsRefused("m.lp: line 2 ('Maximise')"));
  EXPECT_THAT(Lp("Subject To\n", ""), IsRefused("line 4"));
  EXPECT_THAT(Lp("End\n", ""), IsRefused("cut short"));
  EXPECT_THAT(Lp("10 a", "4 a + 6 a"), IsRefused("'a' stands twice in the objective"));
  EXPECT_THAT(Lp("<= 2", "<= <= 2"), IsRefused("line 6"));
  EXPECT_THAT(Lp("4 b +", "nan b +"), IsRefused("line 5"));
  EXPECT_THAT(Lp("4 b +", "1e30 b +"), IsRefused("m.lp"));
  EXPECT_THAT(Lp("4 b +", "4,5 b +"), IsRefused("line 5"));
  EXPECT_THAT(Lp("4 b +", "4 b + 2 +"), IsRefused("line 5"));
  EXPECT_THAT(Lp("+ 4 c", "+ 4 c + [ 2 a ^ 2 ] / 2"), IsRefused("quadratic"));
  EXPECT_THAT(Lp("Binary\n a b c", "Bounds\n 1 <= a <= 2\nSemi\n a"),
              IsRefused("'a' is semi-continuous"));
  EXPECT_THAT(Mps("weight 4", "weight four"), IsRefused("line 9: 'four' is not a number"));
  EXPECT_THAT(Mps("weight 7", "weight nan"), IsRefused("line 12"));
  EXPECT_THAT(Mps("weight 4", "wait 4"), IsRefused("wait"));
  EXPECT_THAT(Mps("ENDATA\n", ""), IsRefused("cut short"));
}

TEST(ModelFileTest, SpoiledFilesGiveAValidProgramOrARefusal) {
  for (int seed = 0; seed < 1000; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    const bool lp = seed % 2 == 0;
    const absl::StatusOr<v1::Milp> milp =
        ReadModelFile(lp ? "m.lp" : "m.mps", SpoilOneByte(lp ? kLp : kMps, random));
    if (milp.ok()) {
      EXPECT_THAT(ValidateMilp(*milp), IsOk()) << seed;
    } else {
      EXPECT_THAT(milp, IsRefused("m.")) << seed;
    }
  }
}

}  // namespace
}  // namespace solvent
