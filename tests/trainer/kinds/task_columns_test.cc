// The checks of a table's task columns, and of the sense, against the model file.
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "tests/support/cost_jobs.h"
#include "trainer/kinds/job_kinds.h"

namespace solvent {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr const char* kPlan =
    "Maximize\n 10 sold - 3 order\nSubject To\n demand: sold <= 50\n stock: sold - order <= 0\n"
    " room: 2 order <= 400\nBounds\n order <= 150\nEnd\n";

struct Files {
  std::string table;
  std::string model = kPlan;
  std::string options;
  std::string of_models;
};

v1::JobSpec SpecOf(const Files& files) {
  return Parse<v1::JobSpec>(absl::StrCat(
      "cost_prediction { recipe: RECIPE_LINEAR models { files { name: 'plan.lp' text: '",
      absl::CEscape(files.model), "' } ", files.of_models, "} table { name: 't.csv' text: '",
      absl::CEscape(files.table), "' } table_options {", files.options, "} }"));
}

absl::StatusOr<CostJob> Submit(const Files& files) { return Load(SpecOf(files)); }

// The codes of a job's warnings, or its refusal.
std::vector<std::string> Warnings(const Files& files) {
  const absl::StatusOr<CostJob> job = Submit(files);
  if (!job.ok()) return {job.status().ToString()};
  std::vector<std::string> codes;
  for (const v1::Diagnostic& note : job->problem.notes.all()) {
    if (note.severity() == v1::SEVERITY_WARNING && note.code() != "no-recourse")
      codes.push_back(note.code());
  }
  return codes;
}

// Three samples, with these values in one more column.
std::string With(std::string_view column, const std::array<std::string_view, 3>& values) {
  return absl::StrCat("x,sold,", column, "\n1,9,", values[0], "\n2,12,", values[1], "\n3,10,",
                      values[2], "\n");
}

std::string Plan(std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(kPlan, {{from, to}});
}

TEST(TaskColumnsTest, EachKindOfEntryIsCheckedWhetherKnownOrUncertain) {
  for (const std::string column : {"rhs:demand", "upper:order", "coef:room:order", "upper:room"}) {
    for (const std::string& options : {std::string(), "uncertain_columns: '" + column + "' "}) {
      SCOPED_TRACE(absl::StrCat(column, " ", options));
      const std::string negative = With(column, {"-3", "0", "-900"});
      EXPECT_THAT(Submit({negative, kPlan, options}), IsRefused("the opposite sign"));
      EXPECT_THAT(Warnings({negative, kPlan, options + "trusted_columns: '*'"}), IsEmpty());
      EXPECT_THAT(Warnings({With(column, {"500", "600", "900"}), kPlan, options}),
                  ElementsAre("outside-column-range"));
      EXPECT_THAT(Warnings({With(column, {"1", "600", "900"}), kPlan, options}), IsEmpty());
      EXPECT_THAT(Warnings({With(column, {"-0.1", "-0.2", "0.1"}), kPlan, options}), IsEmpty());
    }
  }
}

TEST(TaskColumnsTest, PlaceholdersAndExceptionsAreNotWarnedOf) {
  const std::string table = With("rhs:demand", {"70", "80", "90"});
  EXPECT_THAT(Warnings({table, Plan("<= 50", "<= 0")}), IsEmpty());
  EXPECT_THAT(Warnings({table, Plan("Bounds", " a: order <= 50\n b: order <= 50\nBounds")}),
              IsEmpty());
  EXPECT_THAT(
      Warnings({With("rhs:demand,rhs:room", {"70,60", "80,70", "90,80"}), Plan("<= 400", "<= 50")}),
      IsEmpty());
  EXPECT_THAT(Warnings({With("rhs:demand", {"", "20", ""})}), IsEmpty());
  EXPECT_THAT(Warnings({With("rhs:demand", {"0", "0", "0"})}), IsEmpty());
}

TEST(TaskColumnsTest, EachSamplesOwnFileIsChecked) {
  const std::string other = absl::StrCat("files { name: 'other.lp' text: '",
                                         absl::CEscape(Plan("sold <= 50", "- sold >= -50")), "' }");
  const auto job = [&](std::string_view second) {
    return Submit({With("rhs:demand,model", {"40,plan", second, "60,plan"}), kPlan, "", other});
  };
  EXPECT_THAT(job("55,other"), IsRefused("but replaces -50 in other.lp"));
  EXPECT_THAT(job(",other"), IsOk());
}

TEST(TaskColumnsTest, ATrustedColumnMustExist) {
  EXPECT_THAT(Submit({With("rhs:demand", {"1", "2", "3"}), kPlan, "trusted_columns: 'rhs:demnd'"}),
              IsRefused("matches no task column; the nearest are rhs:demand"));
}

constexpr const char* kDemands = "x,rhs:demand\n1,40\n2,60\n3,45\n";
constexpr const char* kUncertain = "uncertain_columns: 'rhs:demand' ";

TEST(RecourseSenseTest, ALostSenseShowsInRecourseThatHasNothingToDecide) {
  const std::string lost = Plan("Maximize", "Minimize");
  for (const std::string& table : {std::string(kDemands), With("rhs:demand", {"40", "60", "45"})}) {
    EXPECT_THAT(Submit({table, lost, kUncertain, "recourse: 'sold'"}),
                IsRefused("the costs of its recourse variables send each to a bound"));
    const v1::Milp mended =
        Submit({table, lost, kUncertain, "recourse: 'sold' sense: SENSE_MAXIMIZE"})
            ->problem.tasks->base()
            ->milp();
    EXPECT_EQ(mended.sense(), v1::SENSE_MAXIMIZE);
    EXPECT_THAT(mended.objective(), Contains(-3));
    EXPECT_THAT(Submit({table, kPlan, kUncertain, "recourse: 'sold'"}), IsOk());
  }
  // An objective that was negated with its sense gives the same plans.
  EXPECT_THAT(Submit({kDemands, Plan("Maximize\n 10 sold - 3", "Minimize\n - 10 sold + 3"),
                      kUncertain, "recourse: 'sold'"}),
              IsOk());
}

TEST(RecourseSenseTest, ACostInATaskColumnShowsANegatedObjective) {
  const std::string negated = Plan("Maximize\n 10 sold - 3", "Minimize\n - 10 sold + 3");
  const std::string table = "x,objective:sold,rhs:demand\n1,9,40\n2,12,60\n3,10,45\n";
  for (const char* options : {kUncertain, "uncertain_columns: '*'"}) {
    EXPECT_THAT(Submit({table, negated, options, "recourse: 'sold'"}),
                IsRefused("its objective's signs oppose the data's"));
    EXPECT_THAT(Submit({table, negated, options, "recourse: 'sold' sense: SENSE_MAXIMIZE"})
                    ->problem.tasks->base()
                    ->milp()
                    .objective(),
                ElementsAre(10, -3));
  }
}

TEST(AcceptedJobTest, WhatAnEarlierReleaseAcceptedStillLoads) {
  std::string leak = "x,sold\n";
  for (int i = 0; i < 20; ++i) absl::StrAppend(&leak, 3 * i * i, ",", i * i, "\n");
  const Uploads uploads({}, {});
  for (const Files& files :
       {Files{leak}, Files{With("rhs:demand", {"-1", "-2", "-3"})},
        Files{kDemands, Plan("Maximize", "Minimize"), kUncertain, "recourse: 'sold'"}}) {
    EXPECT_THAT(ResolveJob(SpecOf(files), uploads, {}, LoadFor::kChecking), IsRefused(""));
    EXPECT_THAT(ResolveJob(SpecOf(files), uploads, {}, LoadFor::kRunning), IsOk());
  }
}

}  // namespace
}  // namespace solvent
