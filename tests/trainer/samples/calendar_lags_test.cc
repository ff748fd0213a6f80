// Lags by the table's own calendar, within each series.
#include <algorithm>
#include <functional>
#include <map>
#include <random>

#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "common/status_macros.h"
#include "tests/support/matchers.h"
#include "tests/support/spoil.h"
#include "trainer/samples/table_dataset.h"
#include "trainer/samples/time/cost_history.h"

namespace solvent::calendar_lags {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

TableRequest RequestFor(const std::string& options) {
  return {.possible_costs = {"a", "b"},
          .options = Parse<v1::TableOptions>(options),
          .max_values = 1'000'000};
}

absl::StatusOr<TableSamples> Train(const std::string& text, const std::string& options) {
  return ReadTableSamples("t.csv", {.bytes = text}, RequestFor(options));
}

absl::StatusOr<TableSamples> Decide(const Dataset& trained, const std::string& text,
                                    const std::string& history) {
  TableRequest request = RequestFor("");
  request.use = TableRequest::Use::kDeciding;
  request.options = trained.schema.options();
  request.schema = &trained.schema;
  request.needed_costs = trained.cost_count();
  request.keep_unused_costs = true;
  SOLVENT_ASSIGN_OR_RETURN(const CostHistory earlier,
                           ReadCostHistory("h.csv", {.bytes = history}, request));
  request.history = &earlier;
  return ReadTableSamples("new.csv", {.bytes = text}, request);
}

// The time so many hours after Monday, 6 January 2025.
std::string Hour(int hours, std::string_view format = "%Y-%m-%d %H:%M") {
  const absl::TimeZone utc = absl::UTCTimeZone();
  return absl::FormatTime(format, absl::FromCivil(absl::CivilHour(2025, 1, 6, hours), utc), utc);
}
std::string Day(int days) { return Hour(24 * days, "%Y-%m-%d"); }

// Cost a is each row's count, so a lag's value shows which row it came from.
std::string Counted(
    int count, const std::function<std::string(int)>& time,
    const std::function<bool(int)>& keeps = [](int) { return true; }) {
  std::string text = "time,a\n";
  for (int i = 0; i < count; ++i) {
    if (keeps(i)) absl::StrAppend(&text, time(i), ",", i, "\n");
  }
  return text;
}

double FeatureOf(const Dataset& data, int sample, const std::string& name, int cost = 0) {
  const auto feature = std::ranges::find(data.feature_names, name) - data.feature_names.begin();
  EXPECT_LT(feature, data.feature_count()) << name;
  return data.FeaturesOfCost(sample, cost)[feature % data.feature_count()];
}

// Returns a feature of the sample whose first cost has this value.
double FeatureAt(const Dataset& data, double own, const std::string& name, int cost = 0) {
  int sample = 0;
  while (sample + 1 < data.sample_count() && data.Costs(sample)[0] != own) ++sample;
  EXPECT_EQ(data.Costs(sample)[0], own);
  return FeatureOf(data, sample, name, cost);
}

bool IsWorkingDay(int day) { return day % 7 < 5; }

TEST(CalendarLagsTest, LagSevenIsAWeekAgoWhateverIsMissing) {
  const auto keeps = [](int day) { return day != 20 && day != 31 && day != 32; };
  const TableSamples samples = *Train(Counted(120, Day, keeps), "lags: [1, 7]");
  for (int day = 7; day < 60; ++day) {
    if (!keeps(day) || !keeps(day - 7)) continue;
    EXPECT_EQ(FeatureAt(samples.data, day, "a, 7 before"), day - 7);
  }
  EXPECT_EQ(FeatureAt(samples.data, 27, "a, 7 before"), 13);
  EXPECT_EQ(FeatureAt(samples.data, 33, "a, 1 before"), 30);
  EXPECT_EQ(FeatureAt(samples.data, 10, "a, mean of the last 28"), 4.5);
  EXPECT_THAT(samples.notes.AsNotes(), Contains(HasSubstr("3 periods have no sample")));
  EXPECT_THAT(samples.notes.AsNotes(), Contains(HasSubstr("5 earlier values are missing")));
}

TEST(CalendarLagsTest, EachTableShowsItsOwnPeriods) {
  const auto month = [](int i) { return absl::FormatCivilTime(absl::CivilMonth(2020) + i); };
  const auto month_end = [](int i) {
    return absl::FormatCivilTime(absl::CivilDay(absl::CivilMonth(2020) + i + 1) - 1);
  };
  const auto all = [](int) { return true; };
  struct Case {
    std::string periods;
    std::function<std::string(int)> time;
    std::function<bool(int)> keeps;
    int own;
    int two_before;
  };
  for (const Case& one : std::vector<Case>{
           {"working days", Day, IsWorkingDay, 28, 24},
           {"Tuesdays, Fridays", Day, [](int i) { return i % 7 == 1 || i % 7 == 4; }, 29, 22},
           {"weeks", [](int i) { return Day(7 * i + (i == 28 ? 1 : 0)); }, all, 30, 28},
           {"months", month, [](int i) { return i != 29; }, 30, 28},
           {"months", month_end, [](int i) { return i != 29; }, 30, 28},
           {"periods of 3 months", month, [](int i) { return i % 3 == 0; }, 30, 24},
           {"hours,", [](int i) { return Hour(i); }, [](int i) { return i != 29; }, 30, 28},
           {"hours,", [](int i) { return Hour(i, i % 3 == 0 ? "%F %H:00:07" : "%F %H:00:02"); },
            all, 30, 28},
           {"hours of the table's own times (10 to a day", [](int i) { return Hour(i); },
            [](int i) { return i % 24 >= 8 && i % 24 < 18; }, 32, 16},
           {"steps of 5", [](int i) { return absl::StrCat(5 * i); }, [](int i) { return i != 29; },
            30, 28},
           {"samples", [](int i) { return Hour(i, absl::StrCat("%F %H:", 10 + i * i % 47)); }, all,
            30, 28},
       }) {
    const absl::StatusOr<TableSamples> samples =
        Train(Counted(120, one.time, one.keeps), "lags: 2 time_column: 'time'");
    ASSERT_THAT(samples, IsOk()) << one.periods;
    EXPECT_THAT(samples->notes.AsNotes(), Contains(HasSubstr("counted in " + one.periods)));
    EXPECT_EQ(FeatureAt(samples->data, one.own, "a, 2 before"), one.two_before) << one.periods;
  }
}

TEST(CalendarLagsTest, AHolidayIsDecidedAndAStaleHistoryIsNot) {
  const std::string history = Counted(39, Day, IsWorkingDay);
  const Dataset trained = Train(history, "lags: [1, 5]")->data;
  // Friday and Monday are holidays, with or without rows.
  for (const std::string& given :
       {history, absl::StrCat(history, Day(39), ",\n", Day(42), ",\n")}) {
    const TableSamples tuesday = *Decide(trained, "time\n" + Day(43), given);
    EXPECT_EQ(FeatureOf(tuesday.data, 0, "a, 1 before"), 38);
    EXPECT_EQ(FeatureOf(tuesday.data, 0, "a, 5 before"), 36);
    EXPECT_THAT(tuesday.notes.AsNotes(), Contains(HasSubstr("warning: no values are given")));
  }
  EXPECT_EQ(FeatureOf(Decide(trained, "time\n" + Day(40), history + Day(39) + ",39")->data, 0,
                      "a, 1 before"),
            39);
  EXPECT_THAT(Decide(trained, "time\n" + Day(71), history), IsRefused("than a holiday explains"));
  EXPECT_THAT(Decide(trained, "time\n" + Day(71), history + Day(70) + ",\n"), IsOk());
}

TEST(CalendarLagsTest, TheHourThatComesTwiceNeedsNoOffset) {
  // Berlin's clocks go back at 01:00 UTC on 26 October, which is hour 49 here.
  constexpr int kStart = 24 * 291;
  const auto local = [](int i) { return Hour(kStart + i + (i < 49 ? 2 : 1)); };
  const auto zoned = [&](int i) { return local(i) + (i < 49 ? "+02:00" : "+01:00"); };
  std::string newest_first = "time,a\n";
  for (int i = 99; i >= 0; --i) absl::StrAppend(&newest_first, local(i), ",", i, "\n");
  for (const std::string& text : {Counted(100, local), Counted(100, zoned), newest_first}) {
    for (const std::string zone : {"", "time_zone: 'Europe/Berlin'"}) {
      const absl::StatusOr<TableSamples> samples = Train(text, "lags: [1, 24] " + zone);
      ASSERT_THAT(samples, IsOk());
      for (int i = 24; i < 100; ++i) {
        EXPECT_EQ(FeatureAt(samples->data, i, "a, 1 before"), i - 1) << zone;
        EXPECT_EQ(FeatureAt(samples->data, i, "a, 24 before"), i - 24) << zone;
      }
    }
  }
  EXPECT_THAT(Train(Counted(100, [](int i) { return Hour(i - (i < 49 ? 0 : 1)); }), "lags: 1"),
              IsRefused("have the same time"));
}

TEST(CalendarLagsTest, QuarterHoursAreNotTakenForHours) {
  const Dataset trained = Train(Counted(60, [](int i) { return Hour(i); }), "lags: 1")->data;
  const std::string quarters = Counted(40, [](int i) {
    return Hour(50 + i / 4, absl::StrCat("%F %H:", i % 4 * 15 / 10, i % 4 * 15 % 10));
  });
  EXPECT_THAT(Decide(trained, "time\n" + Hour(60), quarters), IsRefused("`lags` count hours"));
}

std::string Stores(const std::string& header, const std::function<std::string(int, int)>& cells) {
  std::string text = header + ",a\n";
  for (int store = 0; store < 3; ++store) {
    for (int day = store; day < 30; ++day)
      absl::StrAppend(&text, cells(store, day), ",", 100 * store + day, "\n");
  }
  return text;
}

TEST(CalendarLagsTest, EachSeriesHasItsOwnLags) {
  const std::vector<std::string> names = {"Ash", "Birch", "Cedar"};
  const std::string by_day =
      Stores("time,name", [&](int s, int d) { return Day(d) + "," + names[s]; });
  for (const auto& [text, options] : std::vector<std::pair<std::string, std::string>>{
           {by_day, ""},
           {Stores("time,name",
                   [&](int s, int d) { return Hour(24 * d + 6 + s) + "," + names[s]; }),
            ""},
           {Stores("time,store_id", [](int s, int d) { return absl::StrCat(Day(d), ",", s); }), ""},
           {Stores("time,no", [](int s, int d) { return absl::StrCat(Day(d), ",", s); }), ""},
           {Stores("time,x,y",
                   [](int s, int d) { return absl::StrCat(Day(d), ",", s / 2, ",", s % 2); }),
            "series_columns: ['x', 'y']"},
           {Stores("name", [&](int s, int) { return names[s]; }), "series_columns: 'name'"},
       }) {
    const absl::StatusOr<TableSamples> samples = Train(text, "lags: 1 " + options);
    ASSERT_THAT(samples, IsOk()) << text;
    for (const int own : {9, 109, 209})
      EXPECT_EQ(FeatureAt(samples->data, own, "a, 1 before"), own - 1);
  }
  const Dataset trained = Train(by_day, "lags: 1")->data;
  const std::string rows = absl::StrCat("time,name\n", Day(30), ",CEDAR\n", Day(30), ",Elm\n");
  const Dataset next = Decide(trained, rows, by_day)->data;
  EXPECT_EQ(FeatureOf(next, 0, "a, 1 before"), 229);
  EXPECT_EQ(FeatureOf(next, 1, "a, 1 before"), trained.schema.fills(trained.feature_count() - 1));
  EXPECT_THAT(Decide(trained, rows, Counted(30, Day)), IsRefused("there is no column 'name'"));
}

TEST(CalendarLagsTest, SeriesAreNotGuessedWhereTwoColumnsOrAShiftCouldBeMeant) {
  const auto two_ways = [](int s, int d) { return absl::StrCat(Day(d), ",", s, ",", (s + d) % 3); };
  EXPECT_THAT(Train(Stores("time,x,y", two_ways), "lags: 1"), IsRefused("`series_columns`"));
  const auto shifts = [](int s, int d) { return absl::StrCat(Hour(24 * d + 8 * s), ",crew", s); };
  EXPECT_EQ(FeatureAt(Train(Stores("time,team", shifts), "lags: 1")->data, 109, "a, 1 before"), 9);
}

std::string LongDays(const std::function<std::string(int, int)>& cost) {
  std::string text = "sample,variable,cost\n";
  for (int day = 0; day < 70; ++day)
    absl::StrAppend(&text, Day(day), ",a,", cost(day, 0), "\n", Day(day), ",b,", cost(day, 1),
                    "\n");
  return text;
}

TEST(CalendarLagsTest, EachColumnKeepsItsOwnDelayInLagsAndMeans) {
  const std::string text = LongDays([](int day, int k) { return absl::StrCat(100 * k + day); });
  const Dataset data = Train(text, "lags: [1, 7] column_delays {column: 'b' delay: 3}")->data;
  EXPECT_EQ(FeatureAt(data, 40, "cost, 1 before", 0), 39);
  EXPECT_EQ(FeatureAt(data, 40, "cost, 1 before", 1), 137);
  EXPECT_EQ(FeatureAt(data, 40, "cost, 7 before", 1), 133);
  EXPECT_EQ(FeatureAt(data, 40, "cost, mean of the last 28", 0), 25.5);
  EXPECT_EQ(FeatureAt(data, 40, "cost, mean of the last 28", 1), 123.5);
  EXPECT_EQ(FeatureAt(data, 40, "cost, mean of the last 4, 7 apart", 1), 122.5);
  EXPECT_EQ(data.timeline.gap(), 2);
  EXPECT_THAT(Train(text, "lags: 1 column_delays {column: 'c' delay: 3}"),
              IsRefused("'c', which is none of the predicted columns: a, b"));
}

TEST(CalendarLagsTest, AnEarlierJobGoesOnCountingSamples) {
  const std::string text = Counted(40, Day, [](int day) { return day != 20; });
  const Dataset trained = Train(text, "lags: 2 lags_count_samples: true")->data;
  EXPECT_EQ(FeatureAt(trained, 21, "a, 2 before"), 18);
  EXPECT_THAT(trained.feature_names, Not(Contains(HasSubstr("mean"))));
  EXPECT_EQ(FeatureOf(Decide(trained, "time\n" + Day(41), text)->data, 0, "a, 2 before"), 38);
  EXPECT_THAT(Decide(trained, "time\n" + Day(43), text), IsRefused("lags count samples"));
}

// Rows of some stores on some of 90 days, in random order. Those from day `changed` on have other
// costs, and other rows are missing among them.
std::string RandomStores(unsigned seed, int changed, unsigned order) {
  std::vector<std::string> rows;
  for (int day = 0; day < 90; ++day) {
    std::mt19937 random(seed * 1000 + day + (day >= changed ? 500 : 0));
    for (int store = 0; store < 2 + seed % 2; ++store) {
      if ((seed % 3 == 0 && !IsWorkingDay(day)) || (random() % 8 == 0 && day > 0)) continue;
      const auto a = random() % 100;
      const auto b = random() % 100;
      rows.push_back(
          absl::StrCat(Day(day), ",s", store, ",", day < 50 ? "train," : "test,", a, ",", b));
    }
  }
  std::ranges::shuffle(rows, std::mt19937(order));
  return "time,store,split,a,b\n" + absl::StrJoin(rows, "\n");
}

// The features of each sample before a day, by its time and store.
std::map<std::string, std::vector<double>> FeaturesBefore(const Dataset& data, int day) {
  std::map<std::string, std::vector<double>> features;
  for (int sample = 0; sample < data.sample_count(); ++sample) {
    const Doubles values = data.Features(sample);
    if (data.Ids(sample)[0] < Day(day))
      features[absl::StrJoin(data.Ids(sample), " ")].assign(values.begin(), values.end());
  }
  return features;
}

TEST(CalendarLagsTest, LaterRowsAndTheRowsOrderChangeNoEarlierFeature) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const int changed = 55 + 2 * static_cast<int>(seed);
    const std::string options = absl::StrCat("lags: [2, 5, 7] cost_delay: ", 1 + seed % 2);
    const Dataset first = Train(RandomStores(seed, 90, 1), options)->data;
    const Dataset second = Train(RandomStores(seed, changed, 2), options)->data;
    EXPECT_GT(FeaturesBefore(first, changed).size(), 60);
    EXPECT_EQ(FeaturesBefore(first, changed), FeaturesBefore(second, changed)) << seed;
    EXPECT_NE(FeaturesBefore(first, 90), FeaturesBefore(second, 90)) << seed;
  }
}

}  // namespace
}  // namespace solvent::calendar_lags
