#include <string>

#include "tests/support/matchers.h"
#include "trainer/report/job_report.h"
#include "trainer/report/result_text.h"

namespace solvent {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kFigures = R"(
    curves { name: "the model" epochs { epoch: 1 validation_absolute_regret: 2 } }
    predictors { name: "the model" by_sample: [1.5, inf] by_task: 1 }
    predictors { name: "least squares" by_sample: [3, 4] by_task: 2 }
    task_names: "plan.lp"
    worst_samples { name: "t.csv line 3" index: 1 }
    worst_samples { name: "t.csv line 2" index: 0 })";

std::string PageOf(const std::string& result, const std::string& figures,
                   const std::string& spec = "") {
  return ReportPage("abc", Parse<v1::JobSpec>(spec),
                    Parse<v1::JobResult>(result + " timing { total_seconds: 1 }"),
                    Parse<v1::JobReport>(figures));
}

TEST(ReportTest, TheWorstSamplesShowEachPredictorsRegretOrFailure) {
  const std::string page = PageOf("regrets { absolute_regret: 1.5 }", kFigures);
  EXPECT_THAT(page, HasSubstr("<td>t.csv line 3</td>\n<td>failed</td>\n<td>4</td>\n</tr>\n"
                              "<tr><td>t.csv line 2</td>\n<td>1.5</td>\n<td>3</td>"));
  // A failed decision has no place in a chart.
  EXPECT_THAT(page, AllOf(Not(HasSubstr("inf")), Not(HasSubstr("nan"))));
}

TEST(ReportTest, RecordedDecisionsAreMeasuredByDistance) {
  EXPECT_THAT(PageOf("regrets { decision_error: 0.25 }", kFigures),
              AllOf(HasSubstr("distance on sample"), HasSubstr("25.000%"),
                    Not(HasSubstr("Regret is how"))));
}

TEST(ReportTest, AUsersTextStaysText) {
  const std::string page = PageOf(
      "regrets { absolute_regret: 1 }",
      std::string(kFigures) +
          R"(notes: "<script>a" predictors { name: "<script>b" by_sample: [0, 0] } worst_samples { name: "<script>c" })",
      "name: '<script>d'");
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  for (const char* text : {"a", "b", "c", "d"})
    EXPECT_THAT(page, HasSubstr(std::string("&lt;script&gt;") + text));
}

TEST(ReportTest, AJobOnSetsHasItsOwnVerdictAndCurve) {
  EXPECT_THAT(
      PageOf("graph_scores { graphs: 3 set_ratio: 0.9 greedy_ratio: 0.8 }",
             "curves { name: 'the model' epochs { epoch: 1 validation_share_of_greedy: 1 } }"),
      AllOf(HasSubstr("<td>greedy rule</td>\n<td>80.000%</td>"), HasSubstr("Validation sets"),
            Not(HasSubstr("worst samples"))));
}

TEST(ResultTextTest, RelativeRegretsAreLeftOutWhereOptimaAreNearZero) {
  auto result =
      Parse<v1::JobResult>("regrets { mean_objective: 8 mean_optimum: 10 base_regret: 0.2 }");
  EXPECT_THAT(RegretTable(result),
              ElementsAre(ElementsAre("on the test samples", "mean objective", "relative regret"),
                          ElementsAre("model", "8", "20.000%"),
                          ElementsAre("best in hindsight", "10", "")));
  result.mutable_regrets()->set_optima_near_zero(true);
  EXPECT_THAT(RegretTable(result).front(), ElementsAre("on the test samples", "mean objective"));
}

TEST(ResultTextTest, AnAmountHasAnExponentOnlyWhereItIsExtreme) {
  EXPECT_EQ(Amount(1234567.8), "1234568");
  EXPECT_EQ(Amount(0.123456), "0.1235");
  EXPECT_EQ(Amount(-0.0), "0");
  EXPECT_EQ(Amount(2e20), "2e+20");
}

}  // namespace
}  // namespace solvent
