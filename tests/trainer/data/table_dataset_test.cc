#include "trainer/data/table_dataset.h"

#include "tests/support/matchers.h"
#include "tests/support/spoil.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

absl::StatusOr<Dataset> Read(const std::string& text) {
  const std::vector<std::string> variables = {"a", "b", "c"};
  return ReadTableDataset("t.csv", text, variables, 1000);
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
           ",b,heat,a,wind,\n0,20,2,10,1.5,\n1,40,4,30,3,\n",
       }) {
    const absl::StatusOr<Dataset> data = Read(text);
    ASSERT_THAT(data, IsOk()) << text;
    EXPECT_THAT(data->feature_names, ElementsAre("heat", "wind")) << text;
    EXPECT_THAT(data->cost_names, ElementsAre("a", "b")) << text;
    EXPECT_THAT(data->features, ElementsAre(2, 1.5, 4, 3)) << text;
    EXPECT_THAT(data->costs, ElementsAre(10, 20, 30, 40)) << text;
  }
}

TEST(TableDatasetTest, ALongTablesRowsMayComeInAnyOrder) {
  const Dataset data = *Read(kLong);
  EXPECT_TRUE(data.features_per_cost);
  EXPECT_THAT(data.features, ElementsAre(2, 1, 4, 3));
  EXPECT_THAT(data.costs, ElementsAre(20, 10, 40, 30));
  EXPECT_EQ(data.Describe(1), "t.csv line 3");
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

TEST(TableDatasetTest, RefusalsNameTheLineTheColumnAndTheCause) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "t.csv: the file is empty"},
           {"x,a\n", "no rows under the header"},
           {"x,y\n1,2\n",
            "no header line has a column named after a variable of the model (a, b, c)"},
           {"x,a\n1,2\n\n \n3,NaN\n", "t.csv: line 5, column 'a': 'NaN' is not a finite number"},
           {"title\nx,a\n1,2\n,3\n", "line 4, column 'x': the cell is empty"},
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
