#include <cmath>
#include <functional>

#include "absl/strings/str_format.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/samples/table_dataset.h"

namespace solvent {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

absl::StatusOr<TableSamples> Read(std::string_view header, int rows,
                                  const std::function<std::string(int)>& row,
                                  const std::string& options = "") {
  std::string text = absl::StrCat(header, "\n");
  for (int i = 0; i < rows; ++i) absl::StrAppend(&text, row(i), "\n");
  return ReadTableSamples("t.csv", {.bytes = text},
                          {.possible_costs = {"a", "b", "c"},
                           .options = Parse<v1::TableOptions>(options),
                           .max_values = 1000000});
}

auto IsALeak() { return IsRefused("As a feature it would give the answer away"); }

TEST(ScaledLeaksTest, AnyLineIsRefusedHoweverItsNumbersWereRounded) {
  using Print = std::string (*)(double);
  const std::vector<Print> prints = {
      [](double x) { return absl::StrFormat("%.17g", x); },
      [](double x) { return absl::StrFormat("%.17g", static_cast<float>(x)); },
      [](double x) { return absl::StrFormat("%.2f", x); },
      [](double x) { return absl::StrFormat("%.5g", x); }};
  ForSeeds(100, [&](KeyedRandom& random) {
    const double slope = std::pow(10, random.Uniform(-1, 3)) * (random.Index(2) == 0 ? 1 : -1);
    const double intercept = random.Index(2) * random.Normal(0, 100);
    const Print feature = prints[random.Index(4)];
    const Print cost = prints[random.Index(4)];
    const auto row = [&](int i) {
      const double y = random.Normal(50, 20);
      return absl::StrCat(i % 7 == 3 ? "" : feature(slope * y + intercept), ",", cost(y));
    };
    EXPECT_THAT(Read("x,a", 30, row), IsALeak());
  });
}

TEST(ScaledLeaksTest, TheRefusalGivesTheLineAndAFeatureMayBeNamed) {
  const auto row = [](int i) { return absl::StrCat(32 - 1.8 * (i * i % 17), ",", i * i % 17); };
  EXPECT_THAT(Read("x,a", 30, row), IsRefused("'x' is -1.8 times the column 'a', plus 32."));
  EXPECT_THAT(Read("x,a", 30, row, "feature_columns: 'x'"), IsOk());
  EXPECT_THAT(Read("x,a", 30, row, "holds_decisions: true"), Not(IsALeak()));
}

TEST(ScaledLeaksTest, InALongTableEachVariableMayHaveItsOwnLine) {
  KeyedRandom random(0, Purpose::kSample);
  const auto row = [&](int i) {
    const int units = random.Index(100);
    return absl::StrCat(i / 2, i % 2 == 0 ? ",a," : ",b,", units * (i % 2 == 0 ? 2.5 : 7), ",",
                        units);
  };
  EXPECT_THAT(Read("sample,variable,x,cost", 60, row),
              IsRefused("'x' is 2.5 times the column 'cost' in the rows of 'a'."));
  const auto pooled = [](int i) {
    return absl::StrCat(i / 3, ",", std::string(1, "abc"[i % 3]), ",", 3 * i * i, ",", i * i);
  };
  EXPECT_THAT(Read("sample,variable,x,cost", 12, pooled), IsRefused("3 times the column 'cost'."));
  const auto fixed = [](int i) {
    return absl::StrCat(i / 3, ",", std::string(1, "abc"[i % 3]), ",", i % 3 * 3, ",", i % 3 + 1);
  };
  EXPECT_THAT(Read("sample,variable,x,cost", 90, fixed), IsOk());
}

TEST(ScaledLeaksTest, AVeryGoodForecastIsNoLeak) {
  ForSeeds(50, [](KeyedRandom& random) {
    const auto whole = [&](int) {
      const int y = random.Index(200);
      return absl::StrCat(y + random.Index(3) - 1, ",", y);
    };
    EXPECT_THAT(Read("x,a", 100, whole), IsOk());
    const auto fine = [&](int) {
      const double y = random.Normal(50, 20);
      return absl::StrFormat("%.2f,%.2f", 3 * y + random.Normal(0, 0.1), y);
    };
    EXPECT_THAT(Read("x,a", 30, fine), IsOk());
  });
}

TEST(ScaledLeaksTest, WhatChanceCouldExplainIsNoLeak) {
  EXPECT_THAT(Read("x,a", 4, [](int i) { return absl::StrCat(i, ",", 2 * i + 1); }), IsOk());
  // Two prices that rise on the same two days.
  EXPECT_THAT(Read("x,a", 90, [](int i) { return absl::StrCat(i / 30, ",", i / 30 * 5 + 1); }),
              IsOk());
  // One spike, beside which all other numbers look alike.
  EXPECT_THAT(Read("x,a", 90, [](int i) { return i == 9 ? "70,500" : absl::StrCat("0,", i % 2); }),
              IsOk());
  EXPECT_THAT(Read("x,a", 90, [](int i) { return absl::StrCat(i, ",7"); }), IsOk());
}

TEST(ScaledLeaksTest, OfTwoValuedColumnsOnlyAFlagMaySetAPrice) {
  const auto table = [](const char* weekday, const char* weekend) {
    return Read("x,a", 140, [&](int i) { return i % 7 < 5 ? weekday : weekend; });
  };
  EXPECT_THAT(table("0,30", "1,12")->notes.AsNotes(),
              Contains(HasSubstr("warning: each of these flags tells exactly")));
  EXPECT_THAT(table("300,30", "120,12"), IsALeak());
  EXPECT_THAT(table("0,1", "1,0"), IsALeak());
}

}  // namespace
}  // namespace solvent
