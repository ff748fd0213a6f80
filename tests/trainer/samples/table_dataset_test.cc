#include "trainer/samples/table_dataset.h"

#include "absl/strings/str_replace.h"
#include "common/files.h"
#include "common/status_macros.h"
#include "tests/support/matchers.h"
#include "tests/support/spoil.h"
#include "trainer/samples/feature_encoder.h"

namespace solvent {
namespace {

using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

absl::StatusOr<TableSamples> ReadAll(const std::string& text, const std::string& options = "") {
  return ReadTableSamples("t.csv", {.bytes = text},
                          {.possible_costs = {"a", "b", "c", "stove"},
                           .options = Parse<v1::TableOptions>(options),
                           .max_values = text.size() > 10000 ? 1000000 : 1000});
}

absl::StatusOr<Dataset> Read(const std::string& text, const std::string& options = "") {
  SOLVENT_ASSIGN_OR_RETURN(TableSamples samples, ReadAll(text, options));
  return std::move(samples.data);
}

// Rows in which each '#' is the row's number, from 1.
std::string Rows(int count, std::string_view pattern) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += absl::StrReplaceAll(pattern, {{"#", absl::StrCat(i)}});
  return text;
}

constexpr const char* kWide = "wind,a,heat,b\n1.5,10,2,20\n3,30,4,40\n";
constexpr const char* kLong =
    "sample,variable,x,cost\nmon,b,1,10\ntue,a,4,40\nmon,a,2,20\ntue,b,3,30\n";

TEST(TableDatasetTest, AWideTableGivesTheSameHoweverItWasSaved) {
  for (const char* text : {
           kWide,
           "\xEF\xBB\xBFwind,a,heat,b\r\n1.5,10,2,20\r\n3,30,4,40",
           "wind,a,heat,b\r1.5,10,2,20\r3,30,4,40\r",
           "wind;a;heat;b\n1,5;10;2;20\n3;30;4;40\n",
           "wind\ta\theat\tb\n1.5\t10\t2\t20\n3\t30\t4\t40\n",
           "Prices, 2026,,\n\n\"wind\", A ,heat,B\n\"1.5\", 10 ,2,2e1\n,,,\n  \n\n3,30,4,+40\n\n",
           "wind\ta\theat\tb\n1,5\t10\t2\t20\n3\t30\t4\t40\n",
           "sep=;\nStove\nwind;a;heat;b\n1,5;10;2;20\n3;30;4;40\n",
           "Unnamed: 0,wind,a,heat,b,ID\n0,1.5,10,2,20,5\n1,3,30,4,40,6\n",
           ",b,heat,a,wind,\n0,20,2,10,1.5,\n1,40,4,30,3,\n",
       }) {
    const absl::StatusOr<Dataset> data = Read(text);
    ASSERT_THAT(data, IsOk()) << text;
    EXPECT_THAT(data->feature_names, ElementsAre("heat", "wind")) << text;
    EXPECT_THAT(ReadAll(text)->costs, ElementsAre(0, 1)) << text;
    EXPECT_THAT(data->features, ElementsAre(2, 1.5, 4, 3)) << text;
    EXPECT_THAT(data->costs, ElementsAre(10, 20, 30, 40)) << text;
  }
}

TEST(TableDatasetTest, ALongTablesRowsMayComeInAnyOrder) {
  const Dataset data = *Read(kLong);
  EXPECT_TRUE(data.features_per_cost);
  EXPECT_THAT(data.features, ElementsAre(2, 1, 4, 3));
  EXPECT_THAT(data.costs, ElementsAre(20, 10, 40, 30));
  EXPECT_EQ(data.Describe(1), "t.csv line 3 (sample tue)");
}

TEST(TableDatasetTest, SplitsFollowFileOrderOrTheColumn) {
  std::string plain = "x,a\n";
  std::string named = "x,a,split\n1,1,Test\n";
  for (int i = 0; i < 20; ++i) {
    plain += "1,1\n";
    named += "1,1,train\n";
  }
  EXPECT_EQ(Read(plain)->train.size(), 16);
  EXPECT_THAT(Read(plain)->validation, ElementsAre(16, 17));
  EXPECT_THAT(Read(plain)->test, ElementsAre(18, 19));
  EXPECT_THAT(Read(named)->validation, ElementsAre(19, 20));
  EXPECT_THAT(Read(named)->test, ElementsAre(0));
  EXPECT_THAT(Read(named + "1,1,validation\n")->validation, ElementsAre(21));
}

TEST(TableDatasetTest, LinesAreCountedAcrossBlocks) {
  const std::string text = "x,y,a\r\n" + Rows(20000, "#,\"two\r\nlines\",1\r\n,\r\n");
  const Dataset data = *Read(text);
  ASSERT_EQ(data.sample_count(), 20000);
  EXPECT_EQ(data.lines.back(), 59999);
  EXPECT_EQ(data.Features(19999)[0], 20000);
  EXPECT_THAT(Read(text + "1,z\r\n"), IsRefused("line 60002 has 2 cells"));
}

TEST(TableDatasetTest, WhatIsMissingOrUnseenTakesTheTrainingMean) {
  const TableSamples samples = *ReadAll(
      "split,sky,wind,a\n"
      "train,Sun,NA,1\ntrain,rain,1,1\ntrain,sun "
      ",2,1\ntrain,ＳＵＮ,6,1\ntest,snow,,1\ntest,,100,1\n");
  EXPECT_THAT(samples.data.feature_names, ElementsAre("sky=rain", "sky=sun", "wind"));
  EXPECT_THAT(samples.data.Features(0), ElementsAre(0, 1, 3));
  EXPECT_THAT(samples.data.Features(4), ElementsAre(0.25, 0.75, 3));
  EXPECT_THAT(samples.data.Features(5), ElementsAre(0.25, 0.75, 100));
  EXPECT_THAT(samples.notes.AsNotes(),
              Contains(HasSubstr("sky (2, from line 6), wind (2, from line 2)")));
}

TEST(TableDatasetTest, TheSameRawSamplesCanBeEncodedForEachFold) {
  const RawSamples raw =
      *ReadRawSamples("t.csv", {.bytes = "sky,wind,a\nsun,1,1\nsun,NA,2\nrain,5,3\nfog,9,4\n"},
                      {.possible_costs = {"a"}, .max_values = 1000});
  Diagnostics notes;
  const FeatureEncoder early = *FitEncoder(raw, {{0, 1}}, 1000);
  const FeatureEncoder late = *FitEncoder(raw, {{2, 3}}, 1000);
  EXPECT_THAT(FeatureNames(early.schema), ElementsAre("sky=sun", "wind"));
  EXPECT_THAT(*EncodeFeatures(raw, early, 1000, notes), ElementsAre(1, 1, 1, 1, 1, 5, 1, 9));
  EXPECT_THAT(FeatureNames(late.schema), ElementsAre("sky=fog", "sky=rain", "wind"));
  EXPECT_THAT(*EncodeFeatures(raw, late, 1000, notes),
              ElementsAre(0.5, 0.5, 1, 0.5, 0.5, 7, 0, 1, 5, 1, 0, 9));
  EXPECT_EQ(notes.all().back().code(), "missing-values");
}

TEST(TableDatasetTest, NumbersAreLabelsOrIdsWhereTheUserSaysSo) {
  const std::string text = "shop,ticket,a\n2,007,1\n10.0,008,1\n2.0,009,1\n";
  const Dataset data = *Read(text, "categorical_columns: 'Shop' id_columns: 'ticket'");
  EXPECT_THAT(data.feature_names, ElementsAre("shop=10", "shop=2"));
  EXPECT_THAT(data.features, ElementsAre(0, 1, 1, 0, 0, 1));
  EXPECT_THAT(data.ids, ElementsAre("007", "008", "009"));
  EXPECT_THAT(Read(text, "id_columns: 'tiket'"),
              IsRefused("`id_columns`: there is no column 'tiket'"));
}

TEST(TableDatasetTest, TextThatNeverRepeatsIsAnId) {
  const Dataset data = *Read("x,order,a\n" + Rows(20, "#,o#,1\n"));
  EXPECT_THAT(data.feature_names, ElementsAre("x"));
  EXPECT_THAT(data.Ids(19), ElementsAre("o20"));
}

TEST(TableDatasetTest, DatesGiveTheCalendarHoweverTheyAreWritten) {
  // A Monday, and a Friday at a quarter of the day.
  for (const char* dates :
       {"2025-01-13,1\n2026-01-02 06:00,1\n", "13.01.2025,1\n2.1.2026 06:00:00,1\n",
        "13/01/2025,1\n02/01/2026 6:00 AM,1\n", "1/13/2025,1\n1/2/2026 6:00,1\n",
        "\"Jan 13, 2025\",1\n2026-01-02T06:00:00+09:00,1\n"}) {
    const absl::StatusOr<Dataset> data = Read(absl::StrCat("day,a\n", dates, ",1\n"));
    ASSERT_THAT(data, IsOk()) << dates;
    EXPECT_THAT(data->id_names, ElementsAre("day"));
    // sin and cos of 12 and of 1 days in 365.25.
    EXPECT_THAT(data->Features(0), ElementsAre(1, 0, 0, 0, 0, 0, 0, DoubleNear(0.20497, 1e-5),
                                               DoubleNear(0.97877, 1e-5), 0, 1))
        << dates;
    EXPECT_THAT(data->Features(1), ElementsAre(0, 0, 0, 0, 1, 0, 0, DoubleNear(0.01720, 1e-5),
                                               DoubleNear(0.99985, 1e-5), 1, DoubleNear(0, 1e-12)))
        << dates;
  }
  const std::string unsure = "day,a\n01/02/2026,1\n01/03/2026,1\n03/03/2026,1\n";
  EXPECT_THAT(Read(unsure, "date_order: DATE_ORDER_MONTH_FIRST")->Features(0),
              ElementsAre(0, 0, 0, 0, 1, 0, 0));
}

TEST(TableDatasetTest, ATimeColumnOrdersTheSamplesAndLeavesGaps) {
  const std::string text = "t,x,a\n" + Rows(30, "-#,#,1\n");
  const Dataset data = *Read(text, "time_column: 't' time_gap: 2");
  EXPECT_TRUE(std::ranges::is_sorted(data.timeline.times()));
  EXPECT_THAT(data.feature_names, ElementsAre("x"));
  EXPECT_EQ(data.Describe(0), "t.csv line 31 (t -30)");
  EXPECT_EQ(data.train.back(), 21);
  EXPECT_THAT(data.validation, ElementsAre(24));
  EXPECT_THAT(data.test, ElementsAre(27, 28, 29));
  EXPECT_THAT(Read(text, "time_column: 't' time_gap: 3"), IsRefused("none of the 3 validation"));
}

TEST(TableDatasetTest, SamplesOfOneTimeStayInOneSplit) {
  const Dataset data =
      *Read("t,x,a\n" + Rows(5, "#,1,1\n#,2,1\n#,3,1\n#,4,1\n"), "time_column: 't'");
  EXPECT_THAT(data.test, ElementsAre(16, 17, 18, 19));
}

TEST(TableDatasetTest, AForecastIsAFeatureTooUnlessItHasAColon) {
  const Dataset plain = *Read("x,a,b,forecast:b,Forecast: a\n1,2,3,4,5\n6,7,8,9,10\n");
  EXPECT_THAT(plain.forecasts, ElementsAre(5, 4, 10, 9));
  EXPECT_THAT(plain.feature_names, ElementsAre("x"));
  const Dataset both = *Read(absl::StrReplaceAll(kLong, {{",x,", ",forecast,"}}));
  EXPECT_THAT(both.forecasts, ElementsAre(2, 1, 4, 3));
  EXPECT_THAT(both.features, ElementsAre(2, 1, 4, 3));
  EXPECT_THAT(Read("a_forecast,a\n1,2\n3,4\n")->forecasts, ElementsAre(1, 3));
  EXPECT_THAT(Read("a_forecast,a,b\n1,2,3\n3,4,5\n")->forecasts, IsEmpty());
}

TEST(TableDatasetTest, ANumberThatMayBeADateIsWarnedOf) {
  EXPECT_THAT(ReadAll("Day,a\n46082,2\n46083,5\n")->notes.AsNotes(),
              Contains(HasSubstr("2026-03-01: Day")));
  EXPECT_THAT(ReadAll(kWide)->notes.AsNotes(), Not(Contains(HasSubstr("warning"))));
}

TEST(TableDatasetTest, ParquetGivesWhatCsvGives) {
  const std::string parquet = *ReadFile("fixtures/exports/pandas.parquet");
  const Dataset expected = *Read(*ReadFile("fixtures/exports/pandas.csv"));
  const absl::StatusOr<Dataset> data = Read(parquet);
  ASSERT_THAT(data, IsOk());
  EXPECT_EQ(data->feature_count(), 7 + 1 + 2 + 1);
  EXPECT_THAT(data->feature_names, ElementsAreArray(expected.feature_names));
  EXPECT_THAT(data->features, ElementsAreArray(expected.features));
  EXPECT_THAT(data->costs, ElementsAre(10, 20, 30, 40));
  EXPECT_EQ(data->Describe(3), "t.csv row 4 (day 2026-03-04, order_id 10)");
  for (int seed = 0; seed < 200; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    std::string spoiled = parquet;
    spoiled[random.Index(static_cast<int>(spoiled.size()))] = static_cast<char>(random.Bits());
    const absl::Status status = Read(spoiled).status();
    EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << seed;
  }
}

TEST(TableDatasetTest, RefusalsNameTheLineTheColumnAndTheCause) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "t.csv: the file is empty"},
           {"x,a,stvoe\n1,2,3\n4,5,6\n", "'stvoe' is nearly the variable 'stove'"},
           {"x,a\n", "no rows under the header"},
           {"x,y\n1,2\n",
            "no header line has a column named after a variable of the model (a, b, c, stove)"},
           {"x,a\n1,2\n\n \n3,NaN\n", "t.csv: line 5, column 'a': the cell is empty or NaN"},
           {"title\nx,a\n1,2\n3,\n", "line 4, column 'a': the cell is empty"},
           {"x,a\n1,2\n3,inf\n", "line 3, column 'a': 'inf' is not a finite number"},
           {"x,a\nsunny,2\n1,3\n", "line 2, column 'x': 'sunny' is not a number"},
           {"x,y,a\n1,\"two\nlines\",2\n3,z,?\n", "line 4, column 'a': '?' is not a number"},
           {"x,a,y\n1,2,z\n3,4,\"z\n5,6,z\n", "line 3 has a quote that never closes"},
           {"x,a\n\"1,200\",2\n\"1,300\",3\n", "line 2, column 'x': '1,200' is not a number"},
           {"x,a\n12%,2\n13%,3\n", "line 2, column 'x': '12%' is not a number"},
           {"x\ta\n1,200\t2\n5\t3\n", "line 2, column 'x': '1,200' may have a decimal comma or"},
           {"x,a\n01/02/2026,2\n01/03/2026,3\n",
            "line 2, column 'x': '01/02/2026' may have the day"},
           {"x,a\n2026-02-27,2\n2026-02-30,3\n", "line 3, column 'x': '2026-02-30' is not a date"},
           {"x,a,b,forecast:a\n1,2,3,4\n1,2,3,4\n", "no column 'forecast:b'"},
           {"x,a,forecast:z\n1,2,3\n", "'forecast:z' forecasts nothing that is predicted"},
           {"x,a,[a]\n1,2,3\n", "'a' and '[a]', both stand for 'a'"},
           {"x,y\n1,2\n", "symbolic_solver_labels"},
           {"PAR1 and no more", "t.csv: it cannot be read"},
           {"sample,variable,x,cost,rhs:r\n1,a,1,1,5\n1,b,1,1,6\n2,a,1,1,5\n2,b,1,1,\n",
            "line 3, column 'rhs:r': sample '1' has 6 here, but 5"},
           {"x,a\n1,2\nsunny,3\n", "line 3, column 'x': 'sunny' is not a number"},
           {"x,a\n1,2\n3\n", "line 3 has 1 cells, but the header has 2"},
           {"x,a\n1,2\n3,4,5\n", "line 3 has 3 cells"},
           {"x;a\n1,5;2\n1.234;2\n", "line 3, column 'x': '1.234' has a point"},
           {"x,a,A\n1,2,3\n", "columns 2 and 3 are both named"},
           {"a,b\n1,2\n3,4\n", "no feature columns"},
           {"x,a\n1,2\n", "one sample"},
           {"x,a\n1,2\n\xE9,2\n", "line 3 is not UTF-8"},
           {"x,a,split\n1,2,dev\n", "line 2, column 'split': 'dev' is not train"},
           {"x,a,split\n1,2,train\n", "no 'test' rows"},
           {"sample,variable,x,price\n1,a,1,1\n", "needs a column 'cost'"},
           {std::string(kLong) + "wed,d,1,1\n",
            "line 6, column 'variable': the model has no variable 'd'"},
           {std::string(kLong) + "wed,a,1,1\n",
            "sample 'wed', from line 6, has no row for variable 'b'"},
           {std::string(kLong) + "mon,a,1,1\n", "lines 4 and 6 both give variable 'a'"},
           {"sample,variable,x,cost,split\n1,a,1,1,train\n1,b,1,1,test\n",
            "but in 'train' on line 2"},
           {"x,a\n" + std::string(600, '\n'), "--max-data-values"},
       }) {
    EXPECT_THAT(Read(text), IsRefused(words));
  }
}

TEST(TableDatasetTest, SpoiledTablesAreReadWholeOrRefused) {
  for (int seed = 0; seed < 400; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    const absl::StatusOr<Dataset> data = Read(SpoilOneByte(seed % 2 == 0 ? kWide : kLong, random));
    if (data.ok()) {
      EXPECT_EQ(data->features.size(), data->sample_count() * data->Features(0).size()) << seed;
    } else {
      EXPECT_THAT(data, IsRefused("t.csv: ")) << seed;
    }
  }
}

}  // namespace
}  // namespace solvent
