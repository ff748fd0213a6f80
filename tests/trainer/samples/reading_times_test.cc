// The forms in which tables give times, and their zones.
#include "absl/time/time.h"
#include "tests/support/matchers.h"
#include "tests/support/spoil.h"
#include "trainer/samples/table_dataset.h"
#include "trainer/samples/time/periods.h"
#include "trainer/samples/time/zones.h"

namespace solvent::reading_times {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

absl::StatusOr<TableSamples> Load(const std::string& text, const std::string& options = "",
                                  TableRequest request = {}) {
  request.possible_costs = {"a"};
  request.options.MergeFrom(Parse<v1::TableOptions>(options));
  request.max_values = 10'000;
  return ReadTableSamples("t.csv", {.bytes = text}, request);
}

double Instant(std::string_view utc) {
  absl::CivilSecond time;
  EXPECT_TRUE(absl::ParseLenientCivilTime(utc, &time)) << utc;
  return static_cast<double>(time - absl::CivilSecond());
}

TEST(ReadingTimesTest, EachFormGivesItsInstantAndPutsTheNewestLast) {
  struct Case {
    std::string newer;
    std::string older;
    std::string instant;
  };
  for (const Case& one : std::vector<Case>{
           {"Dec 2025", "Nov 2025", "2025-12"},
           {"December 2025", "May 2025", "2025-12"},
           {"12/2025", "11/2025", "2025-12"},
           {"2025M12", "2025M11", "2025-12"},
           {"202512", "202511", "2025-12"},
           {"2025-Q4", "Q3 2025", "2025-10"},
           {"2026-W01", "2025-W52", "2025-12-29"},
           {"2020-W53-7", "2020W20", "2021-01-03"},
           {"Tue 18 Mar 2025", "Mon 17 Mar 2025", "2025-03-18"},
           {"\"Tuesday, March 18, 2025\"", "\"Monday, March 17, 2025\"", "2025-03-18"},
           {"2025-03-18 (Tue)", "2025-03-17 (Mon)", "2025-03-18"},
           {"Thu 03/04/2025", "Wed 02/04/2025", "2025-04-03"},
           {"\"Tue, 18 Mar 2025 14:00:00 +0100\"", "17 Mar 2025 14:00 GMT", "2025-03-18T13"},
           {"1742256000", "1742169600", "2025-03-18"},
           {"1742256000000", "1742169600000", "2025-03-18"},
           {"1742256000000000000", "1742169600000000000", "2025-03-18"},
           {"20250318", "20250317", "2025-03-18"},
           {"45734.5", "45733", "2025-03-18T12"},
           {"2025-03-17 24:00", "2025-03-17 23:00", "2025-03-18"},
           {"17.03.2025 24:00:00", "17.03.2025 23:00:00", "2025-03-18"},
       }) {
    const absl::StatusOr<TableSamples> samples =
        Load(absl::StrCat("date,x,a\n", one.newer, ",1,2\n", one.older, ",5,1\n"));
    ASSERT_THAT(samples, IsOk()) << one.newer;
    EXPECT_THAT(samples->data.costs, ElementsAre(1, 2)) << one.newer;
    EXPECT_THAT(samples->data.timeline.dates(), ElementsAre(testing::_, Instant(one.instant)))
        << one.newer;
  }
}

TEST(ReadingTimesTest, WhatIsNoTimeIsNotReadAsOne) {
  for (const std::string cell : {"2025-W53", "Mon 18 Mar 2025", "2025-03-17 24:30"}) {
    EXPECT_THAT(Load("date,a\n2025-03-01,1\n" + cell + ",2\n"), IsRefused("is not a date")) << cell;
  }
  for (const char* text :
       {"turnover,a\n1742256000,2\n1742169600,1\n", "lead_time,a\n45734,2\n45733,1\n",
        "time,a\n2025031801,2\n2025031723,1\n"}) {
    const TableSamples samples = *Load(text);
    EXPECT_THAT(samples.data.costs, ElementsAre(2, 1)) << text;
    EXPECT_THAT(samples.notes.AsNotes(), Contains(HasSubstr("in file order, since no column")));
  }
}

TEST(ReadingTimesTest, ADateAndATimeInTwoColumnsAreOneTime) {
  for (const char* text :
       {"date,time,a\n2025-03-18,01:00,4\n2025-03-17,24:00,3\n2025-03-17,23:00,2\n2025-03-17,22:00,"
        "1\n",
        "date,hour,a\n2025-03-18,1,4\n2025-03-17,24,3\n2025-03-17,23,2\n2025-03-17,22,1\n"}) {
    const absl::StatusOr<TableSamples> samples = Load(text, "lags: 1 no_test: true");
    ASSERT_THAT(samples, IsOk());
    EXPECT_THAT(samples->data.costs, ElementsAre(1, 2, 3, 4));
    EXPECT_EQ(samples->data.timeline.dates().back(), Instant("2025-03-18T01"));
  }
}

TEST(ReadingTimesTest, AMonthBesideADateIsNotTheTime) {
  const Dataset data =
      Load("month,time,a\nApr 2025,2025-04-02,3\nApr 2025,2025-04-01,2\nMar 2025,2025-03-31,1\n")
          ->data;
  EXPECT_THAT(data.costs, ElementsAre(1, 2, 3));
}

TEST(ReadingTimesTest, ATimeThatCannotBeReadStopsLagsAndBacktests) {
  for (const char* text :
       {"when,x,a\n3. März 2025,1,1\n2. März 2025,2,3\n1. März 2025,4,2\n",
        "id,month,x,a\n1,Dec-25,1,1\n2,Nov-25,2,3\n3,Oct-25,4,2\n", "week,a\n9,1\n8,3\n7,2\n"}) {
    EXPECT_THAT(Load(text, "lags: 1"), IsRefused("seems to be")) << text;
    EXPECT_THAT(Load(text, "", {.fold = TableRequest::Fold()}), IsRefused("seems to be")) << text;
    EXPECT_THAT(Load(text)->notes.AsNotes(), Contains(HasSubstr("warning: the samples keep")));
  }
  EXPECT_THAT(Load("day,a\nd1,1\nd2,3\nd3,2\n", "lags: 1 no_test: true"), IsOk());
  EXPECT_THAT(
      Load("month,a\nOct-25,1\nNov-25,3\nDec-25,2\n", "lags: 1 no_test: true id_columns: 'month'"),
      IsOk());
  EXPECT_THAT(Load("date,a\n2025-03-01,1\n,3\n2025-03-03,2\n", "lags: 1"), IsRefused("line 3"));
}

TEST(ReadingTimesTest, ASplitThatTestsOnThePastWarns) {
  const auto notes = [](const std::string& tested) {
    return Load("date,split,a\n2025-03-02,train,1\n2025-03-04,train,2\n2025-03-09,test,3\n" +
                tested + ",test,4\n")
        ->notes.AsNotes();
  };
  EXPECT_THAT(notes("2025-03-03"), Contains(HasSubstr("warning: the test sample on line 5")));
  EXPECT_THAT(notes("2025-03-05"), Not(Contains(HasSubstr("warning"))));
}

TEST(ReadingTimesTest, OneInstantGivesOneSetOfFeatures) {
  const Dataset trained =
      Load(
          "time,a\n2025-01-06 00:00+01:00,1\n2025-01-07 05:00+01:00,2\n2025-01-08 09:00+01:00,4\n"
          "2025-01-09 09:00+01:00,3\n")
          ->data;
  const auto decide = [&](const std::string& time) {
    return Load("time\n" + time, "",
                {.use = TableRequest::Use::kDeciding,
                 .needed_costs = 1,
                 .keep_unused_costs = true,
                 .options = trained.schema.options(),
                 .schema = &trained.schema})
        ->data;
  };
  for (const char* time : {"2025-07-07 00:00+02:00", "2025-07-06T22:00:00Z", "1751839200",
                           "2025-07-06 18:00 EDT", "2025-07-07 00:00", "2025-07-06 24:00"}) {
    const Dataset data = decide(time);
    // Monday, and the sine and cosine of midnight.
    EXPECT_THAT(data.features, ElementsAre(1, 0, 0, 0, 0, 0, 0, 0, 1)) << time;
    EXPECT_THAT(data.timeline.dates(), ElementsAre(Instant("2025-07-06T22"))) << time;
  }
  EXPECT_THAT(Load("x,a\n1,1\n2,3\n", "time_zone: 'Berlin'"), IsRefused("such as Europe/Berlin"));
}

TEST(ReadingTimesTest, OffsetsShowTheirZone) {
  const auto zone_of = [](double january, double july) {
    const auto at = [](int day, double hours) {
      return std::optional(
          Date{.day = day, .offset = static_cast<int>(3600 * hours), .has_offset = true});
    };
    return ZoneOfOffsets(std::vector{at(20'100, january), at(20'280, july)});
  };
  EXPECT_EQ(zone_of(0, 0), "UTC");
  EXPECT_EQ(zone_of(0, 1), "Europe/London");
  EXPECT_EQ(zone_of(-6, -5), "America/Chicago");
  EXPECT_EQ(zone_of(1, 1), "+01:00");
  EXPECT_EQ(zone_of(-3.5, -3.5), "-03:30");
  EXPECT_EQ(zone_of(10.5, 9.5), "Australia/Adelaide");
  EXPECT_EQ(zone_of(1, 8), "");
  EXPECT_EQ(Zone::Named("-03:30")->ClockAt(0), -12'600);
}

TEST(ReadingTimesTest, PeriodsStartAtMidnightOnMondayAndInJanuary) {
  const Date wednesday{.day = static_cast<int>(Instant("2025-05-14") / 86'400), .second = 50'000};
  for (const auto& [length, start] :
       {std::pair("15min", "2025-05-14T13:45"), std::pair("6h", "2025-05-14T12"),
        std::pair("24H", "2025-05-14"), std::pair("week", "2025-05-12"),
        std::pair("1mo", "2025-05"), std::pair("1q", "2025-04"), std::pair("1y", "2025")}) {
    EXPECT_EQ(StartOfPeriod(wednesday, *ParsePeriodLength(length)), Instant(start)) << length;
  }
  for (const char* length : {"1m", "0d", "-1d", "7h", "1.5d", ""})
    EXPECT_THAT(ParsePeriodLength(length), IsRefused("`every` is")) << length;
}

}  // namespace
}  // namespace solvent::reading_times
