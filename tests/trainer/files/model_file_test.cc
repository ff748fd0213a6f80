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
       {Lp("", ""),
        Lp("\n", "\r\n"),
        Lp("\n", "\r"),
        Lp("\\ The", "\xEF\xBB\xBF\\ The"),
        Lp("Maximize", "MAX"),
        Lp("Maximize\n value:", "Maximize value:"),
        Lp("Subject To", "s.t."),
        Lp("5 a", "2 a + 3 a"),
        Lp("10 a", "4 a + 6 a"),
        Lp("4 b + 3 c <= 7", "4 b + 2 + 3 c <= 9"),
        Lp("weight: 5 a + 4 b + 3 c <= 7", "weight:7>=5a+4b+3c"),
        Lp("Maximize", "Maximise"),
        Lp(" spare: a + b <= 2",
           "Lazy Constraints 2\n -inf <= a + b <= 2\n none: 0 >= -1\n empty: <= 1"),
        Lp("Binary\n a b c\nEnd", "Binary a b c\nSemi-Continuous\nEND"),
        Mps(" b value 7 weight 4", " b value 7 $ a remark\n b weight 0.4D1"),
        Mps(" rhs w", " w"),
        Mps("\n ", "\n"),
        Mps("", ""),
        Mps("\n", "\r\n"),
        Mps(" ", "\t"),
        Mps("\n    MAX", " MAX"),
        Mps("\n    MAX", " MAXIMIZE"),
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
  for (const auto& [from, to, words] : std::vector<std::array<std::string, 3>>{
           {"Maximize", "Maximze", "m.lp: line 2 ('Maximze')"},
           {"Subject To\n", "", "line 4 ('weight: 5 a + 4 b + 3 c <= 7'): there is one objective"},
           {"End\n", "", "cut short"},
           {"End\n", "End\nGenerals\n a\n", "line 10 ('Generals'): nothing but comments"},
           {"<= 2", "<= <= 2", "line 6"},
           {"<= 2", "<= 2 c", "the end of the line"},
           {"<= 2", "<= c", "variables belong on the left"},
           {"<= 2", "= 1 -> c <= 0", "indicator"},
           {"a + b <= 2", "0 <= a + b >= 2", "must both be"},
           {"a + b <= 2", "a + b >= 1e30", "at least infinity"},
           {"a + b <= 2", "a + b", "line 7 ('Binary'): expected a sign, <=, >= or ="},
           {"4 b +", "nan b +", "line 5"},
           {"4 b +", "1e30 b +", "at most 1e15"},
           {"4 b +", "4,5 b +", "no commas"},
           {"4 b +", "4 * b +", "no '*'"},
           {"4 b +", "b/4 +", "no division"},
           {"4 b +", "4 (b + c) +", "parentheses"},
           {"4 b +", "b\u2212c +", "typeset"},
           {"4 b +", "2026_b +", "cannot begin with a digit"},
           {"4 b +", "x[New York] +", "brackets do not match"},
           {"a + b <= 2", "1e-13 a <= 1e-13",
            "line 6: the row's coefficient 1e-13 of 'a' is too small"},
           {"value: 10 a", "buy_08:00 + 10 a", "may be one name"},
           {"+ 4 c", "+ 4 c + [ 2 a ^ 2 ] / 2", "with 'a' are not concave"},
           {"+ 4 c", "+ 4 c - a ^ 2", "stand in square brackets"},
           {"+ 4 c", "+ 4 c - [ a ^ 3 ]", "expected the power 2"},
           {"+ 4 c", "+ 4 c - [ a ^ 2 + b ]", "only quadratic terms stand in brackets"},
           {"+ 4 c", "+ 4 c - [ a * b * c ]", "or ], but found '*'"},
           {"+ 4 c", "+ 4 c - [ a ^ 2 ] / 3", "2 after the slash"},
           {"+ 4 c", "+ 4 c - [ a ^ 2", "or ], but found 'Subject'"},
           {"a + b <= 2", "a + [ b ^ 2 ] <= 2", "row 'spare' is quadratic"},
           {"a + b <= 2", "[ a * b ] <= 2", "row 'spare' is quadratic"},
           {"Binary\n a b c", "Bounds\n 1 <= a <= 2\nSemi\n a", "'a' is semi-continuous"},
           {"Binary\n a b c", "Bounds\n 2 a <= 2", "no coefficient"},
           {"Binary\n a b c", "Generals\n a\nBinarys\n b", "neither a heading nor a variable"},
           {"Binary\n a b c", "Binary\n a,b,c", "spaces set names apart"},
           {"b <= 2\nBinary\n a b c", "Gen <= 2\nBinary\na\nGen\nb", "a heading or a variable"},
           {"End", "SOS\n s: S1:: a:1 b:2\nEnd", "special ordered sets"},
       }) {
    EXPECT_THAT(Lp(from, to), IsRefused(words)) << to;
  }
  for (const auto& [from, to, words] : std::vector<std::array<std::string, 3>>{
           {"weight 4", "weight four", "line 9: 'four' is not a number"},
           {"weight 7", "weight nan", "line 12"},
           {"weight 4", "wait 4", "ROWS has no row 'wait'"},
           {"weight 4", "weight", "pairs of a row and a number"},
           {"weight 4", "value 4", "two entries in row 'value'"},
           {"RHS", " a weight 1\nRHS", "must stand together"},
           {"weight 7", "weight 7\n other weight 8", "a second set"},
           {"    MAX", "    MOST", "MIN or MAX"},
           {"ROWS", "OBJNAME profit\nROWS", "OBJNAME named 'profit'"},
           {"BV bound c", "SC bound c 3", "semi-continuous"},
           {"BV bound c", "UP bound c", "line 16: 'c' is not a number"},
           {"BV bound c", "UP bound c 1\n UP bound c 2", "another bound"},
           {"ENDATA", "QUADOBJ\n a a 1\nENDATA", "with 'a' are not concave"},
           {"ENDATA", "QUADOBJ\n a d 1\nENDATA", "no column 'd'"},
           {"ENDATA", "QUADOBJ\n a b 1\n a b 1\nENDATA",
            "line 19: the product of 'a' and 'b' is given twice"},
           {"ENDATA", "QUADOBJ\n a b 1\n b a 2\nENDATA", "another coefficient"},
           {"ENDATA", "QMATRIX\n a b 1\nENDATA", "missing in the other order"},
           {"ENDATA", "QCMATRIX weight\n a a 1\nENDATA", "row 'weight' is quadratic"},
           {"ENDATA", "QSECTION weight\n a a 1\nENDATA", "row 'weight' is quadratic"},
           {"ENDATA\n", "", "cut short"},
       }) {
    EXPECT_THAT(Mps(from, to), IsRefused(words)) << to;
  }
}

TEST(ModelFileTest, QuadraticTermsAsToolsWriteThemAreTheSame) {
  const auto lp = [](const std::string& terms) { return Lp("+ 4 c", "+ 4 c " + terms); };
  const auto mps = [](const std::string& terms) { return Mps("ENDATA", terms + "\nENDATA"); };
  for (const absl::StatusOr<v1::Milp>& milp :
       {lp("+ [ - 2 a ^2 + 2 a * b - 6 b ^2 ] / 2"), lp("- [2a^2-2a*b+6b^2]/2"),
        lp("+ [\n-2 a ^ 2\n+1 a * b\n+1 b * a\n-6 b * b\n] / 2"),
        lp("- [ a^2 ] + [ b * a - 3 b^2 ]"), Lp("value:", "value:[ -a^2 + a*b - 3 b^2 + 0 c^2 ] +"),
        mps("QUADOBJ\n a a -2\n a b 1\n b b -6"), mps("QUADOBJ\n a a -2 b 1\n b a 1\n b b -6"),
        mps("QSECTION value\n a a -2\n b a 1\n b b -6"),
        mps("QMATRIX\n a a -2\n a b 1\n b a 1\n b b -6")}) {
    ASSERT_THAT(milp, IsOk());
    EXPECT_THAT(milp->quadratic().firsts(), testing::ElementsAre(0, 0, 1));
    EXPECT_THAT(milp->quadratic().seconds(), testing::ElementsAre(0, 1, 1));
    EXPECT_THAT(milp->quadratic().values(), testing::ElementsAre(-1, 1, -3));
  }
  const v1::Milp indexed = *ReadModelFile("m.lp", "min\n [x[1]^2 + x[1]*x[-1] + x[-1]^2]/2\nend");
  EXPECT_THAT(indexed.variable_names(), testing::ElementsAre("x[1]", "x[-1]"));
}

TEST(ModelFileTest, AnOracleFileNamesWhatIsWrongWithIt) {
  const auto with = [](const std::string& from, const std::string& to) {
    const std::string text = R"({"oracle": "tour", "variables": ["a", "b"], "data": {"fuel": 4}})";
    return ReadModelFile("m.oracle", absl::StrReplaceAll(text, {{from, to}}));
  };
  ASSERT_THAT(with("", ""), IsOk());
  EXPECT_THAT(with("", "")->row_upper(), testing::ElementsAre(4));
  EXPECT_THAT(with("}}", "}"), IsRefused("it is not JSON"));
  EXPECT_THAT(with("tour", "my tour"), IsRefused("an oracle's name has"));
  EXPECT_THAT(with("\"b\"", "\"a\""), IsRefused("two variables are named 'a'"));
  EXPECT_THAT(with("\"b\"", "7"), IsRefused("the key 'variables'"));
  EXPECT_THAT(with("data", "date"), IsRefused("the key 'date'"));
  EXPECT_THAT(with("\"oracle\": \"tour\",", ""), IsRefused("it needs the keys"));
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
