#include "trainer/jobs/earlier_jobs.h"

#include <string>

#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"

namespace solvent {
namespace {

v1::Job Migrated(const std::string& text) {
  v1::Job job;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &job));
  MigrateJob(job);
  return job;
}

TEST(EarlierJobsTest, EachStoredNoteBecomesOneDiagnosticInItsPlace) {
  const v1::Job job = Migrated(R"(notes: ["first", "warning: second", "third"]
                                  diagnostics { code: "kept" text: "third" })");
  EXPECT_TRUE(job.notes().empty());
  ASSERT_EQ(job.diagnostics_size(), 3);
  EXPECT_EQ(job.diagnostics(0).text(), "first");
  EXPECT_EQ(job.diagnostics(0).severity(), v1::SEVERITY_NOTE);
  EXPECT_EQ(job.diagnostics(1).text(), "second");
  EXPECT_EQ(job.diagnostics(1).severity(), v1::SEVERITY_WARNING);
  EXPECT_EQ(job.diagnostics(2).code(), "kept");
}

TEST(EarlierJobsTest, OnlyAResultWithoutOptimaIsJudgedByItsRatios) {
  const auto near_zero = [](const std::string& result) {
    return Migrated("result {" + result + "}").result().regrets().optima_near_zero();
  };
  EXPECT_TRUE(near_zero("regrets { base_regret: 101 }"));
  EXPECT_TRUE(near_zero("regrets {} baselines { least_squares { generalization_regret: 101 } }"));
  EXPECT_FALSE(near_zero("regrets { base_regret: 99 }"));
  EXPECT_FALSE(near_zero("regrets { base_regret: 101 mean_optimum: 5 }"));
}

TEST(EarlierJobsTest, ThePointForecastJoinsTheBaselines) {
  const v1::Job job = Migrated(R"(result { uncertainty: "It plans over scenarios."
                                           candidates { name: "the average"
                                                        regrets { absolute_regret: 7 } } })");
  EXPECT_EQ(job.result().baselines().point_forecast().absolute_regret(), 7);
}

}  // namespace
}  // namespace solvent
