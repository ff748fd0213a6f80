#include "cli/output.h"

#include <string>

#include "cli/decision_output.h"
#include "cli/flag_wording.h"
#include "tests/support/matchers.h"

namespace solvent {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(OutputTest, TheReleasedKeysAreThereAndNullUntilThereIsAResult) {
  const Json json = JobToJson(Parse<v1::Job>("id: 'abc' state: JOB_STATE_QUEUED"));
  for (const char* key :
       {"base_regret", "generalization_regret", "base_regret_interval", "absolute_regret",
        "decision_error", "baselines", "weights_sha256", "device", "zero_optima", "solves",
        "timing", "candidates", "comparisons", "decision_focus", "larger_tasks", "out_of_time",
        "task_distances", "graph_scores", "error"}) {
    ASSERT_TRUE(json.contains(key)) << key;
    EXPECT_TRUE(json[key].is_null()) << key;
  }
  EXPECT_EQ(json["job_id"], "abc");
  EXPECT_EQ(json["state"], "QUEUED");
  EXPECT_FALSE(json.contains("regrets"));
}

TEST(OutputTest, RegretsAreNumbersPairsOrNull) {
  const Json json = ResultToJson(Parse<v1::JobResult>(R"(
      regrets { base_regret: 0 mean_objective: 2 base_regret_interval { low: 0.5 high: inf } }
      baselines { least_squares { failed_decisions: 3 } })"));
  EXPECT_EQ(json["base_regret"].dump(), "0.0");
  EXPECT_EQ(json["mean_objective"].dump(), "2.0");
  EXPECT_EQ(json["base_regret_interval"].dump(), "[0.5,null]");
  EXPECT_EQ(json["generalization_regret"].dump(), "null");
  EXPECT_EQ(json["optima_near_zero"].dump(), "false");
  EXPECT_EQ(json["baselines"]["least_squares"]["failed_decisions"].dump(), "3");
  EXPECT_EQ(json["baselines"]["forecast"].dump(), "null");
}

TEST(OutputTest, AFailedJobNamesFlagsAndCannotSteerTheTerminal) {
  const auto job = Parse<v1::Job>(R"(id: "abc" state: JOB_STATE_FAILED spec { name: "\033[2J" }
      error { code: 3 message: "give it to `id_columns`" } notes: "fewer `epochs`")");
  EXPECT_THAT(DescribeJob(job), HasSubstr("give it to --id\n"));
  EXPECT_THAT(DescribeJob(job) + JobTable({&job, 1}), Not(HasSubstr("\033")));
  EXPECT_EQ(JobToJson(job)["error"]["message"], "give it to --id");
  EXPECT_EQ(JobToJson(job)["notes"][0], "fewer --epochs");
  EXPECT_EQ(InFlags("no column `model` for `models`"), "no column `model` for --model");
}

TEST(OutputTest, DecisionsAsCsvCarryTheirNamesOnAndKeepTextAsText) {
  const auto all = Parse<v1::PredictResponse>(R"(
      id_columns: "day"
      decisions { ids: "mon, 1" cost_names: "a" variable_names: ["a", "b"] costs: 2.5
                  result { status: SOLVE_STATUS_OPTIMAL objective: 5 values: [2, -0.0] } }
      decisions { ids: "=1+1" costs: 3 result { status: SOLVE_STATUS_INFEASIBLE } })");
  std::string text;
  WriteDecisionsAsCsv(all, [&](std::string_view part) { text += part; });
  EXPECT_THAT(
      text, testing::StartsWith("day,status,objective,variable,value,cost,expected_objective,note,"
                                "objective_low,objective_high\n"
                                "\"mon, 1\",OPTIMAL,5,a,2,2.5,,,,\n"
                                "\"mon, 1\",OPTIMAL,5,b,0,,,,,\n"));
  EXPECT_THAT(text, HasSubstr(",INFEASIBLE,,a,,3,,,,\n"));
  EXPECT_THAT(text, Not(HasSubstr("\n=")));
}

}  // namespace
}  // namespace solvent
