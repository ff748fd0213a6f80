#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "common/keyed_random.h"
#include "common/status_macros.h"
#include "tests/support/matchers.h"
#include "tests/support/spoil.h"
#include "trainer/files/programs/model_file.h"
#include "trainer/samples/binding/name_template.h"
#include "trainer/samples/binding/proposal.h"
#include "trainer/samples/table_dataset.h"

namespace solvent {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;

constexpr std::string_view kShops =
    "max\n sold_a + sold_b + buy\nst\n demand_a: sold_a <= 9\n demand_b: sold_b <= 9\n"
    " oven: sold_a + sold_b + buy <= 9\nend\n";
constexpr std::string_view kBindDemand =
    R"(bindings { column: "demand" name_template: "rhs:demand_{shop}" }
       uncertain_columns: "rhs:demand_*" no_test: true )";
constexpr std::string_view kBindHours =
    R"(bindings { column: "price" name_template: "p_{hour:02}" } every: "1d" no_test: true )";

class BindingsTest : public ::testing::Test {
 protected:
  TableRequest ShopRequest(std::string_view options) const {
    return {.possible_costs = {"buy", "sold_a", "sold_b"},
            .models = {{"shops.lp", {true, true, true}, &shops_}},
            .options = Parse<v1::TableOptions>(std::string(options)),
            .max_values = 100'000,
            .validates = false};
  }
  absl::StatusOr<TableSamples> ReadShops(const std::string& text,
                                         const std::string& more_options = "") const {
    return ReadTableSamples("t.csv", {.bytes = text},
                            ShopRequest(std::string(kBindDemand) + more_options));
  }

  // The costs are p_00 to p_23, counted from `first`.
  static TableRequest HourRequest(std::string_view options, int first = 0) {
    TableRequest request{.options = Parse<v1::TableOptions>(std::string(options)),
                         .max_values = 100'000,
                         .validates = false};
    for (int hour = 0; hour < 24; ++hour)
      request.possible_costs.push_back(absl::StrFormat("p_%02d", first + hour));
    return request;
  }
  static absl::StatusOr<TableSamples> ReadHours(const std::string& text,
                                                std::string_view options = kBindHours) {
    return ReadTableSamples("t.csv", {.bytes = text}, HourRequest(options));
  }

  // A row every `minutes` of some days, whose price is 100 times the day's index plus the hours.
  static std::string ClockRows(absl::CivilDay first, int days, int minutes = 60) {
    std::string text = "time,wind,price\n";
    for (int minute = 0; minute < days * 1440; minute += minutes) {
      const absl::CivilMinute time = absl::CivilMinute(first) + minute;
      const int day = minute / 1440;
      absl::StrAppend(&text, absl::StrReplaceAll(absl::FormatCivilTime(time), {{"T", " "}}), ",",
                      minute * minute % 97, ",", 100 * day + minute % 1440 / 60.0, "\n");
    }
    return text;
  }

  static std::vector<double> FeatureOf(const Dataset& data, std::string_view name) {
    const size_t feature = std::ranges::find(data.feature_names, name) - data.feature_names.begin();
    std::vector<double> values;
    for (size_t at = feature; feature < data.feature_count() && at < data.features.size();
         at += data.feature_count()) {
      values.push_back(data.features[at]);
    }
    return values;
  }

  const v1::Milp shops_ = *ReadModelFile("shops.lp", kShops);
};

TEST(NameTemplateTest, FieldsTakeLabelsAndFormats) {
  const NameTemplate name = *NameTemplate::Parse("x[{a},{b:03},{ hour+1:02d}]");
  EXPECT_EQ(name.Expand({{"007", "7", "0"}}), "x[007,007,01]");
  EXPECT_EQ(name.Expand({{"2.0", "north", "23.0"}}), "x[2,north,24]");
  EXPECT_EQ(name.Pattern(), "x[*,*,*]");
  EXPECT_THAT(NameTemplate::Parse("x_{a"), IsRefused("do not pair up"));
  EXPECT_THAT(NameTemplate::Parse("x_{}"), IsRefused("is not a field"));
  EXPECT_THAT(NameTemplate::Parse("x_{a:.2f}"), IsRefused("is not a field"));
  EXPECT_THAT(NameTemplate::Parse("x_*"), IsRefused("name a column in braces"));
}

TEST_F(BindingsTest, EachRowKeepsItsOwnFeatures) {
  const absl::StatusOr<TableSamples> read = ReadShops(
      "date,shop,rain,demand\n2025-01-02,B,4,40\n2025-01-01,b,2,21\n2025-01-01,a,1,10\n"
      "2025-01-02,a,7,30\n");
  ASSERT_THAT(read, IsOk());
  const Dataset& data = read->data;
  EXPECT_THAT(data.cost_names, ElementsAre("rhs:demand_a", "rhs:demand_B"));
  EXPECT_THAT(data.costs, ElementsAre(10, 21, 30, 40));
  EXPECT_THAT(FeatureOf(data, "rain"), ElementsAre(1, 2, 7, 4));
  EXPECT_THAT(FeatureOf(data, "shop=b"), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(data.ids, ElementsAre("2025-01-01", "2025-01-02"));
}

TEST_F(BindingsTest, OneTableGivesPricesDemandsAndCapacities) {
  const absl::StatusOr<TableSamples> read = ReadShops(
      "date,shop,rain,demand,price,size,forecast:price\n2025-01-01,a,1,10,5,50,6\n"
      "2025-01-01,b,2,21,5,50,6\n2025-01-02,a,7,30,8,,7\n2025-01-02,b,4,40,8,60,7\n",
      R"(bindings { column: "price" name_template: "buy" }
         bindings { column: "size" name_template: "rhs:oven" })");
  ASSERT_THAT(read, IsOk());
  const Dataset& data = read->data;
  EXPECT_THAT(data.costs, ElementsAre(5, 10, 21, 8, 30, 40));
  EXPECT_THAT(data.bound_columns, ElementsAre("price", "demand", "demand"));
  EXPECT_THAT(FeatureOf(data, "rain"), ElementsAre(1.5, 1, 2, 5.5, 7, 4));
  EXPECT_THAT(FeatureOf(data, "forecast:price"), ElementsAre(6, 0, 0, 7, 0, 0));
  EXPECT_THAT(data.forecasts, IsEmpty());
  ASSERT_EQ(read->entries.size(), 1);
  EXPECT_EQ(read->entries[0].name, "rhs:oven");
  EXPECT_THAT(read->entries[0].values, ElementsAre(50, 60));
}

TEST_F(BindingsTest, AForecastOfEveryColumnIsABaseline) {
  const Dataset data = ReadShops(
                           "date,shop,demand,forecast:demand\n2025-01-01,a,10,11\n"
                           "2025-01-01,b,21,22\n2025-01-02,b,40,44\n2025-01-02,a,30,33\n")
                           ->data;
  EXPECT_THAT(data.forecasts, ElementsAre(11, 22, 33, 44));
}

TEST_F(BindingsTest, OnlyAGapWithinASeriesLeavesItsSampleUnscored) {
  const absl::StatusOr<TableSamples> read = ReadShops(
      "date,shop,rain,demand\n2025-01-01,a,1,1\n2025-01-02,a,5,2\n2025-01-02,b,2,3\n"
      "2025-01-03,a,3,4\n2025-01-04,a,9,\n2025-01-04,b,1,5\n2025-01-05,a,,6\n2025-01-05,b,4,7\n"
      "2025-01-06,b,2,8\n");
  ASSERT_THAT(read, IsOk());
  const Dataset& data = read->data;
  EXPECT_THAT(data.costs, ElementsAre(1, 0, 2, 3, 4, 0, 0, 5, 6, 7, 0, 8));
  EXPECT_THAT(data.absent, ElementsAre(0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0));
  EXPECT_THAT(data.train, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(data.Scorable(data.train), ElementsAre(0, 1, 4, 5));
}

TEST_F(BindingsTest, ShufflingTheRowsChangesNoNumber) {
  KeyedRandom random(7, Purpose::kSample);
  std::vector<std::string> rows;
  for (int day = 0; day < 40; ++day) {
    for (const char* shop : {"a", day % 2 == 0 ? "b" : "B"}) {
      if (random.Index(15) == 0) continue;
      rows.push_back(absl::StrCat(absl::FormatCivilTime(absl::CivilDay(2025, 1, 1) + day), ",",
                                  shop, ",", 0.1 * random.Index(99), ",",
                                  random.Index(2) == 1 ? "dry" : "Wet", ",", random.Index(50), ",",
                                  day * day % 11));
    }
  }
  const auto read = [&] {
    return ReadShops("date,shop,rain,sky,demand,price\n" + absl::StrJoin(rows, "\n"),
                     R"(bindings { column: "price" name_template: "buy" } lags: [1, 7])");
  };
  const absl::StatusOr<TableSamples> first = read();
  ASSERT_THAT(first, IsOk());
  for (int trial = 0; trial < 10; ++trial) {
    for (int i = 1; i < rows.size(); ++i) std::swap(rows[i], rows[random.Index(i + 1)]);
    const Dataset data = read()->data;
    EXPECT_EQ(data.cost_names, first->data.cost_names);
    EXPECT_EQ(data.costs, first->data.costs);
    EXPECT_EQ(data.features, first->data.features);
    EXPECT_EQ(data.schema.SerializeAsString(), first->data.schema.SerializeAsString());
  }
}

TEST_F(BindingsTest, DaysOf23And25HoursFitATaskOf24) {
  const std::string spring = ClockRows(absl::CivilDay(2025, 3, 29), 2);
  const size_t skipped = spring.find("2025-03-30 02:00");
  const absl::StatusOr<TableSamples> short_day =
      ReadHours(spring.substr(0, skipped) + spring.substr(spring.find('\n', skipped) + 1));
  ASSERT_THAT(short_day, IsOk());
  EXPECT_EQ(short_day->data.Costs(1)[2], 102);
  EXPECT_THAT(short_day->notes.AsNotes(), Contains(AllOf(HasSubstr("skip"), HasSubstr("03-30"))));

  const absl::StatusOr<TableSamples> long_day =
      ReadHours(ClockRows(absl::CivilDay(2025, 10, 25), 2) + "2025-10-26 02:00,1,202\n");
  ASSERT_THAT(long_day, IsOk());
  EXPECT_EQ(long_day->data.Costs(1)[2], 152);
  EXPECT_EQ(long_day->data.Costs(1)[3], 103);
  // On any other day, the same is a mistake.
  EXPECT_THAT(ReadHours(ClockRows(absl::CivilDay(2025, 10, 24), 2) + "2025-10-25 02:00,1,202\n"),
              IsRefused("both give 'p_02' of 2025-10-25, as 102 and 202"));
}

TEST_F(BindingsTest, TimesThatRunTo24AreTheEndsOfTheirHours) {
  std::string text = "time,wind,price\n";
  for (int hour = 0; hour < 48; ++hour) {
    absl::StrAppendFormat(&text, "2025-01-0%d %02d:00,%d,%d\n", 1 + hour / 24, 1 + hour % 24,
                          hour * hour % 7, hour);
  }
  const absl::StatusOr<TableSamples> read = ReadHours(text);
  ASSERT_THAT(read, IsOk());
  EXPECT_THAT(read->data.ids, ElementsAre("2025-01-01", "2025-01-02"));
  EXPECT_EQ(read->data.Costs(1)[0], 24);
}

TEST_F(BindingsTest, HoursThatTheModelCountsOtherwiseAreRefused) {
  const std::string quarters = ClockRows(absl::CivilDay(2025, 1, 1), 3, 15);
  EXPECT_THAT(ReadHours(quarters), IsRefused("They are 15 minutes apart"));
  EXPECT_THAT(ReadHours(quarters, absl::StrReplaceAll(kBindHours, {{":02", ""}})),
              IsRefused("'p_0' where the model has 'p_00'; train with the field {hour:02}"));
  EXPECT_THAT(ReadHours(ClockRows(absl::CivilDay(2025, 1, 1), 3, 120),
                        absl::StrReplaceAll(kBindHours, {{"hour", "slot"}})),
              IsRefused("12 slots in a sample, and the model at least twice as many"));
  EXPECT_THAT(ReadHours(quarters, absl::StrReplaceAll(kBindHours, {{"hour", "slot"}})),
              IsRefused("96 slots in a sample, and the model 24"));
  EXPECT_THAT(ReadHours(quarters, std::string(kBindHours) + "slot_seconds: 3600"),
              IsRefused("the rows are 15 minutes apart"));
  EXPECT_THAT(ReadTableSamples("t.csv", {.bytes = ClockRows(absl::CivilDay(2025, 1, 1), 3)},
                               HourRequest(kBindHours, /*first=*/1)),
              IsRefused("write {hour+1:02}"));
}

TEST_F(BindingsTest, MistakesAreNamed) {
  const std::string good = "date,shop,rain,demand\n2025-01-01,a,1,1\n2025-01-02,b,2,3\n";
  const auto with = [&](std::string_view from, std::string_view to) {
    return ReadTableSamples("t.csv", {.bytes = good},
                            ShopRequest(absl::StrReplaceAll(kBindDemand, {{from, to}})));
  };
  EXPECT_THAT(with("{shop}", "{store}"), IsRefused("{store} is neither a column"));
  EXPECT_THAT(with("{shop}", "{hour}"), IsRefused("give `every`"));
  EXPECT_THAT(with("\"demand\"", "\"sales\""), IsRefused("there is no column 'sales'"));
  EXPECT_THAT(with("rhs:demand_{", "rhs:need_{"), IsRefused("no row 'need_a'"));
  EXPECT_THAT(with("rhs:demand_{", "demand_{"), IsRefused("begin with 'rhs:'"));
  EXPECT_THAT(with("uncertain_columns", "trusted_columns"), IsRefused("nothing to predict"));
  EXPECT_THAT(ReadShops(good + "2025-01-03,,2,3\n"), IsRefused("line 4, column 'shop'"));
  EXPECT_THAT(ReadShops(good + "2025-01-02,b,2,4\n"), IsRefused("lines 3 and 4 both give"));
  EXPECT_THAT(ReadShops(good + "2025-01-02,c,2,4\n")->notes.AsNotes(),
              Contains(AllOf(HasSubstr("warning"), HasSubstr("rhs:demand_c"))));
}

TEST_F(BindingsTest, ATableInThisLayoutGetsAProposal) {
  EXPECT_THAT(
      ProposeBinding({.bytes = "date,shop,demand,rain\n2025-01-01,a,1,1\n2025-01-01,b,2,3\n"},
                     ShopRequest("")),
      Optional(HasSubstr("'demand=rhs:demand_{shop}'")));
  EXPECT_THAT(ProposeBinding({.bytes = ClockRows(absl::CivilDay(2025, 1, 1), 3)},
                             HourRequest("", /*first=*/1)),
              Optional(HasSubstr("'price=p_{hour+1:02}' and `every` 1d")));
  EXPECT_EQ(ProposeBinding({.bytes = "date,rain,sky\n2025-01-01,1,dry\n2025-01-02,2,wet\n"},
                           ShopRequest("")),
            std::nullopt);
}

}  // namespace
}  // namespace solvent
