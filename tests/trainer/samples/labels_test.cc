// Flags, the spelling of labels, and columns of many labels.

#include <functional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/keyed_random.h"
#include "tests/support/matchers.h"
#include "trainer/samples/table_dataset.h"

namespace solvent {
namespace {

using ::testing::Contains;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TableRequest RequestWith(const std::string& options) {
  return {.possible_costs = {"a", "b"},
          .options = Parse<v1::TableOptions>(options),
          .max_values = 1'000'000};
}

TableSamples Train(const std::string& text, const std::string& options = "") {
  return *ReadTableSamples("t.csv", {.bytes = text}, RequestWith(options));
}

TableSamples Decide(const TableSamples& trained, const std::string& text) {
  TableRequest request = RequestWith("");
  request.use = TableRequest::Use::kDeciding;
  request.needed_costs = 2;
  request.schema = &trained.data.schema;
  return *ReadTableSamples("new.csv", {.bytes = text}, request);
}

std::vector<double> FeatureOf(const Dataset& data, std::string_view name) {
  const size_t place = std::ranges::find(data.feature_names, name) - data.feature_names.begin();
  EXPECT_LT(place, data.feature_names.size()) << name;
  std::vector<double> values;
  for (size_t at = place; at < data.features.size(); at += data.feature_names.size())
    values.push_back(data.features[at]);
  return values;
}

// The first feature's values, where there are two.
std::vector<double> FlagsOf(const TableSamples& samples) {
  EXPECT_EQ(samples.data.feature_count(), 2);
  return FeatureOf(samples.data, samples.data.feature_names[0]);
}

auto NotesMissingValues() { return Contains(HasSubstr("missing values")); }

std::string Marked(std::string_view table, std::string_view mark) {
  return absl::StrReplaceAll(table, {{"#", mark}});
}

TEST(FlagTest, OneValueAmongBlanksIsOneAndTheBlanksAreZero) {
  for (const char* mark : {"x", "yes", "✓", "1", "1.0", "TRUE", "FALSE", "0", "-2.5"}) {
    const TableSamples wide =
        Train(Marked("holiday,t,a,b\n,1,3,4\n#,2,9,2\n#,5,7,1\n,3,2,6\n,8,1,7\n", mark));
    EXPECT_THAT(FlagsOf(wide), ElementsAre(0, 1, 1, 0, 0)) << mark;
    EXPECT_THAT(wide.notes.AsNotes(), Not(NotesMissingValues())) << mark;
    EXPECT_THAT(wide.notes.AsNotes(), Contains(HasSubstr(" or blank)"))) << mark;
    const TableSamples next = Decide(wide, Marked("holiday,t\n#,1\n,1\n", mark));
    EXPECT_THAT(FlagsOf(next), ElementsAre(1, 0)) << mark;
    EXPECT_THAT(next.notes.AsNotes(), Not(NotesMissingValues())) << mark;
    EXPECT_THAT(FlagsOf(Decide(wide, "holiday,t\n,1\n")), ElementsAre(0)) << mark;

    const TableSamples tall =
        Train(Marked("sample,variable,sale,t,cost\n1,a,#,1,3\n1,b,,2,8\n2,a,,4,2\n2,b,#,3,9\n3,a,,"
                     "7,4\n3,b,,9,6\n",
                     mark));
    EXPECT_THAT(FlagsOf(tall), ElementsAre(1, 0, 0, 1, 0, 0)) << mark;
  }
}

TEST(FlagTest, ALaterTableMayWriteNoAndAnyOtherValueIsMissing) {
  constexpr const char* kTable = "holiday,t,a,b\n#,1,3,4\n,2,9,2\n,5,7,1\n,3,2,6\n";
  const std::string all = "no_test: true";
  const TableSamples words = Train(Marked(kTable, "yes"), all);
  EXPECT_THAT(FlagsOf(Decide(words, "holiday,t\nYES,1\nNo,1\n-,1\nperhaps,1\n")),
              ElementsAre(1, 0, 0, 0.25));
  const TableSamples numbers = Train(Marked(kTable, "1"), all);
  EXPECT_THAT(FlagsOf(Decide(numbers, "holiday,t\nTRUE,1\nFALSE,1\n7,1\nNA,1\n")),
              ElementsAre(1, 0, 0.25, 0.25));
}

TEST(FlagTest, NAIsABlankOnlyWhereMostCellsSayIt) {
  const std::string all = "no_test: true";
  EXPECT_THAT(FlagsOf(Train("holiday,t,a,b\n1,1,3,4\nNA,2,9,2\nNA,5,7,1\n", all)),
              ElementsAre(1, 0, 0));
  const TableSamples constant = Train("limit,t,a,b\n50,1,3,4\nNA,2,9,2\n50,5,7,1\n", all);
  EXPECT_THAT(FlagsOf(constant), ElementsAre(50, 50, 50));
  EXPECT_THAT(constant.notes.AsNotes(), NotesMissingValues());
}

TEST(FlagTest, NamedDaysAmongMostlyBlankOnesAreFlagsToo) {
  const std::string rows = "holiday,a,b\nEaster,3,4\nMay Day,9,2\n,7,1\n";
  EXPECT_THAT(FeatureOf(Train(rows + ",2,6\n,1,7\n", "no_test: true").data, "holiday=easter"),
              ElementsAre(1, 0, 0, 0, 0));
  EXPECT_THAT(FeatureOf(Train(rows, "no_test: true").data, "holiday=easter"),
              ElementsAre(1, 0, 0.5));
}

TEST(LabelTest, CaseIsFoldedByUnicodesRules) {
  const TableSamples trained =
      Train("sky,a,b\nΚΑΛΟΣ,1,2\nκαλος,2,1\nStraße,3,7\nSTRASSE,9,4\nİzmir,5,5\nizmir,4,8\n",
            "no_test: true");
  EXPECT_THAT(trained.data.feature_names, ElementsAre("sky=izmir", "sky=strasse", "sky=καλοσ"));
  EXPECT_THAT(Decide(trained, "sky\nSTRAẞE\nΚαλος\n").data.features, ElementsAre(0, 1, 0, 0, 0, 1));
}

constexpr const char* kShops = "categorical_columns: 'shop'";

// Each of 300 shops comes four times, in runs of `run` rows. The cost of a is 5 x, plus what
// `extra` gives.
std::string WideShops(const std::function<double(int shop, int row)>& extra, int run = 1) {
  KeyedRandom random(1, Purpose::kSample);
  std::string table = "shop,x,a,b\n";
  for (int row = 0; row < 1200; ++row) {
    const double x = random.Normal();
    const int shop = row / run % 300;
    absl::StrAppendFormat(&table, "s%d,%g,%g,%g\n", shop, x,
                          5 * x + extra(shop, row) + random.Normal(0, 0.1), random.Normal());
  }
  return table;
}

double PlusOrMinusOne(int shop, int /*row*/) { return shop % 2 == 0 ? 1 : -1; }

TEST(LabelEffectsTest, AWideTableGetsEachLabelsEffectOnEachCost) {
  const TableSamples trained = Train(WideShops(PlusOrMinusOne), kShops);
  EXPECT_THAT(trained.data.feature_names, ElementsAre("shop=effect on a", "shop=effect on b", "x"));
  EXPECT_THAT(trained.notes.AsNotes(), Contains(HasSubstr("shop (300 labels, by their effects")));
  const std::vector<double> on_a = FeatureOf(trained.data, "shop=effect on a");
  const std::vector<double> on_b = FeatureOf(trained.data, "shop=effect on b");
  for (const int sample : trained.data.test) {
    EXPECT_NEAR(on_a[sample], PlusOrMinusOne(sample, 0), 0.3);
    EXPECT_NEAR(on_b[sample], 0, 0.3);
  }
  // The last row is that of shop 299.
  const TableSamples next = Decide(trained, "shop,x\nS299,0\nnew,0\n");
  EXPECT_THAT(FeatureOf(next.data, "shop=effect on a"), ElementsAre(on_a.back(), 0));
  EXPECT_THAT(next.notes.AsNotes(), NotesMissingValues());
}

TEST(LabelEffectsTest, ASampleGetsOnlyTheEffectsThatWereKnownWhenItWasDecided) {
  const auto effects = [](int odd_row) {
    const auto extra = [&](int shop, int row) {
      return PlusOrMinusOne(shop, row) + (row == odd_row ? 2 : 0);
    };
    return FeatureOf(Train(WideShops(extra), kShops).data, "shop=effect on a");
  };
  const std::vector<double> plain = effects(-1);
  EXPECT_EQ(plain[7], 0);
  EXPECT_NEAR(effects(307)[307], plain[307], 0.05);
  EXPECT_NEAR(effects(307)[607], plain[607] + 1, 0.1);
  EXPECT_EQ(effects(1199), plain);

  const auto delayed =
      Train(WideShops(PlusOrMinusOne, /*run=*/4), absl::StrCat(kShops, " cost_delay: 2"));
  EXPECT_EQ(FeatureOf(delayed.data, "shop=effect on a")[1], 0);
  EXPECT_NEAR(FeatureOf(delayed.data, "shop=effect on a")[2], 1, 0.4);
}

TEST(LabelEffectsTest, ALongTableGetsTheEffectOnAllCostsAndThatOnEach) {
  KeyedRandom random(2, Purpose::kSample);
  std::string table = "sample,variable,shop,cost\n";
  for (int sample = 0; sample < 2000; ++sample) {
    const int shop = sample % 250;
    for (const auto& [name, sign] : {std::pair("a", 1), std::pair("b", -1)}) {
      absl::StrAppendFormat(
          &table, "%d,%s,s%d,%g\n", sample, name, shop,
          (shop < 125 ? 1 : -1) + sign * PlusOrMinusOne(shop, 0) + random.Normal(0, 0.1));
    }
  }
  const TableSamples trained = Train(table, kShops);
  EXPECT_THAT(trained.data.feature_names,
              ElementsAre("shop=effect on all costs", "shop=effect on this cost"));
  const std::vector<double> next =
      Decide(trained, "sample,variable,shop\n1,b,s0\n1,a,s0\n").data.features;
  EXPECT_NEAR(next[0], 1, 0.3);
  EXPECT_EQ(next[2], next[0]);
  EXPECT_NEAR(next[1] - next[3], 2, 0.3);
}

TEST(LabelEffectsTest, FewLabelsAndFrequentOnesKeepFeaturesOfTheirOwn) {
  std::string table = "big,mid,small,a,b\n";
  for (int row = 0; row < 1000; ++row) {
    absl::StrAppendFormat(&table, "%s,m%d,s%d,%d,%d\n",
                          row % 4 == 0 ? "main" : absl::StrCat("b", row % 240), row % 150, row % 30,
                          row % 7, row % 11);
  }
  const Dataset data = Train(table).data;
  EXPECT_EQ(data.feature_count(), 3 + 150 + 30);
  EXPECT_THAT(std::vector(data.feature_names.begin(), data.feature_names.begin() + 3),
              ElementsAre("big=main", "big=effect on a", "big=effect on b"));
  EXPECT_THAT(data.schema.fills(0), DoubleEq(0.25));
}

TEST(LabelEffectsTest, ColumnsShareTheRoomForAFeatureALabel) {
  std::string table = "p,q,r,s,t,u,v,w,a,b\n";
  for (int row = 0; row < 300; ++row) {
    for (int column = 0; column < 8; ++column)
      absl::StrAppend(&table, "L", (row + column) % 30, ",");
    absl::StrAppend(&table, row % 7, ",", row % 11, "\n");
  }
  EXPECT_EQ(Train(table).data.feature_count(), 6 * 30 + 2 * 2);
}

}  // namespace
}  // namespace solvent
