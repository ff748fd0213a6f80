// Scores after recourse and programs over scenarios, against values that are worked out by hand.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/cost_jobs.h"
#include "tests/support/programs.h"
#include "trainer/evaluation/scoring.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/scenarios/scenario_program.h"

namespace solvent {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

// A unit costs 2 to order, and 7 if it is missing. In hindsight a demand d costs 2d.
constexpr std::string_view kOrder =
    R"(min\n 2 order + 7 short\nst\n demand: order + short >= 1\nbounds\n order <= 100\nend)";

// Every sample has the same cells under `columns`.
CostJob JobOf(std::string_view model, std::string_view columns, std::string_view cells,
              std::string_view uncertain, std::string_view recourse) {
  std::string table = absl::StrCat("x,", columns, "\\n");
  for (int i = 0; i < 10; ++i) absl::StrAppend(&table, i, ",", cells, "\\n");
  absl::StatusOr<CostJob> job =
      Load(absl::StrCat("models { files { name: 'm.lp' text: '", model, "' } recourse: [", recourse,
                        "] } table { name: 't.csv' text: '", table,
                        "' } table_options { uncertain_columns: [", uncertain, "] }"));
  ABSL_CHECK_OK(job);
  return *std::move(job);
}

// Scores the first sample's decision under one row of predictions, or a row for each scenario.
absl::StatusOr<CaseRegret> ScoreOf(const CostJob& job, const std::vector<double>& predicted) {
  Metrics metrics;
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({}, metrics);
  PoolLane lane(*pool, "test", {});
  JobSolves solves(lane);
  PolicyRun scorer(job.problem, {}, solves, /*remember=*/false);
  Outlook outlook;
  const int width = job.problem.data.cost_count();
  for (auto row = predicted.begin(); row != predicted.end(); row += width)
    outlook.scenarios.push_back({static_cast<size_t>(width), {row, row + width}});
  PolicyRun::Batch batch =
      scorer.Start({{0, *job.problem.tasks->ForScoring(0, {0, Purpose::kTestTask})}}, {&outlook, 1},
                   Urgency::kNow);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseRegret> regrets, scorer.Collect(batch));
  return regrets.front();
}

MATCHER_P2(Scores, objective, optimum, "") {
  if (!arg.ok()) return *result_listener << arg.status(), false;
  *result_listener << arg->objective << " against " << arg->optimum;
  return !arg->failed && std::abs(arg->objective - objective) < 1e-9 &&
         std::abs(arg->optimum - optimum) < 1e-9 &&
         std::abs(arg->absolute - std::abs(objective - optimum)) < 1e-9;
}

TEST(RecourseScoreTest, FixesTheCommitmentsAndSolvesAgainUnderTheTruth) {
  const CostJob job = JobOf(kOrder, "rhs:demand", "10", "'rhs:*'", "'short'");
  EXPECT_THAT(ScoreOf(job, {6}), Scores(2 * 6 + 7 * 4, 20));
  EXPECT_THAT(ScoreOf(job, {10}), Scores(20, 20));
  EXPECT_THAT(ScoreOf(job, {13}), Scores(26, 20));
}

TEST(RecourseScoreTest, TakesCostsAndKnownEntriesBesideUncertainOnes) {
  // The true price is 3, the demand 10, and at most 8 can be ordered: 3 * 8 + 7 * 2.
  const CostJob job =
      JobOf(kOrder, "rhs:demand,upper:order,order", "10,8,3", "'rhs:demand'", "'short'");
  ASSERT_THAT(job.problem.data.cost_names, ElementsAre("order", "rhs:demand"));
  EXPECT_THAT(ScoreOf(job, {3, 12}), Scores(38, 38));
  EXPECT_THAT(ScoreOf(job, {3, 5}), Scores(3 * 5 + 7 * 5, 38));
  // At a predicted price of 9, nothing is ordered.
  EXPECT_THAT(ScoreOf(job, {9, 12}), Scores(70, 38));
}

TEST(RecourseScoreTest, TakesBoundsAndCoefficientsInAMaximization) {
  // Half of the crop comes up, and 10 can be sold: sow 20, for 5 * 10 - 20.
  const CostJob job = JobOf(R"(max\n 5 sell - sow\nst\n crop: sell - 1 sow <= 0\nend)",
                            "coef:crop:sow,upper:sell", "-0.5,10", "'coef:*', 'upper:*'", "'sell'");
  EXPECT_THAT(ScoreOf(job, {-1, 10}), Scores(5 * 5 - 10, 30));
  EXPECT_THAT(ScoreOf(job, {-0.5, 15}), Scores(5 * 10 - 30, 30));
  // A negative limit on sales is taken as zero.
  EXPECT_THAT(ScoreOf(job, {-0.5, -3}), Scores(0, 30));
}

TEST(RecourseScoreTest, HoldsForCostsAlone) {
  // Opening costs 4, and a and b are then chosen at their true prices of 1 and 6. Outside it
  // costs 9.
  const std::string_view model =
      R"(min\n 4 open + a + b + 9 outside\nst\n one: a + b + outside = 1\n door: a + b - open <= 0\nbinary\n open\nend)";
  EXPECT_THAT(ScoreOf(JobOf(model, "a,b", "1,6", "", ""), {3, 2}), Scores(4 + 6, 5));
  const CostJob job = JobOf(model, "a,b", "1,6", "", "'a', 'b', 'outside'");
  EXPECT_THAT(ScoreOf(job, {3, 2}), Scores(5, 5));
  EXPECT_THAT(ScoreOf(job, {8, 8}), Scores(9, 5));
}

TEST(RecourseScoreTest, RefusesWhatNoRecourseCanRepair) {
  const std::string_view capped =
      R"(min\n 2 order + 7 short\nst\n cap: short <= 3\n demand: order + short >= 1\nend)";
  const CostJob job = JobOf(capped, "rhs:demand", "10", "'rhs:demand'", "'short'");
  EXPECT_THAT(ScoreOf(job, {7}), Scores(14 + 21, 20));
  EXPECT_THAT(ScoreOf(job, {6}), IsRefused("t.csv line 2: under what came true, a plan that was "
                                           "made from a forecast breaks row 'demand'"));
  EXPECT_THAT(ScoreOf(JobOf(kOrder, "rhs:demand", "10", "'rhs:demand'", ""), {9}),
              IsRefused("row 'demand'"));
  EXPECT_THAT(ScoreOf(JobOf(R"(max\n take - y\nst\n c: take + y >= 0\nbounds\n take <= 1\nend)",
                            "upper:take", "10", "'upper:take'", "'y'"),
                      {11}),
              IsRefused("the bounds of 'take'"));
}

TEST(RecourseScoreTest, APredictionWithNoPlanIsAFailedDecision) {
  const CostJob job = JobOf(
      R"(min\n 2 order + 7 short\nst\n cap: order + short <= 20\n demand: order + short >= 1\nend)",
      "rhs:demand", "10", "'rhs:demand'", "'short'");
  const absl::StatusOr<CaseRegret> score = ScoreOf(job, {25});
  ASSERT_THAT(score, IsOk());
  EXPECT_TRUE(score->failed);
}

TEST(ScenarioProgramTest, OrdersTheCriticalQuantile) {
  // A further unit saves 7/4 in each scenario that lacks it, and costs 2: it pays while two do.
  const CostJob job = JobOf(kOrder, "rhs:demand", "10", "'rhs:demand'", "'short'");
  const Case where{0, job.problem.tasks->base()};
  const std::vector<double> demands = {12, 4, 20, 8};
  const Program program = ProgramToDecide(
      job.problem, where, Outlook{{{1, {12}}, {1, {4}}, {1, {20}}, {1, {8}}}}.Of(0));
  v1::Milp milp = program.task->milp();
  EXPECT_THAT(program.objective, ElementsAre(2, 1.75, 1.75, 1.75, 1.75));
  EXPECT_THAT(milp.row_lower(), ElementsAre(12, 4, 20, 8));
  milp.mutable_objective()->Assign(program.objective.begin(), program.objective.end());
  const v1::SolveResult result = SolveProgram(milp);
  EXPECT_NEAR(result.objective(), 2 * 12 + 7 * 8 / 4.0, 1e-9);
  EXPECT_THAT(MeanOverScenarios(StagesOf(job.problem, where), View(result.values())),
              Pointwise(DoubleNear(1e-9), {12, 2}));
  EXPECT_THAT(ScoreOf(job, demands), Scores(24, 20));
}

TEST(ScenarioProgramTest, SharesCertainRowsAndTakesTheTightestBound) {
  const CostJob job =
      JobOf(R"(min\n 2 order + 7 short\nst\n cap: order <= 50\n demand: order + short >= 1\nend)",
            "rhs:demand,upper:order", "10,30", "'*'", "'short'");
  const Case where{0, job.problem.tasks->base()};
  const v1::Milp milp =
      ProgramToDecide(job.problem, where, Outlook{{{2, {10, 9}}, {2, {12, 7}}, {2, {14, 8}}}}.Of(0))
          .task->milp();
  EXPECT_EQ(RowCount(milp), 1 + 3);
  EXPECT_EQ(milp.variable_upper(0), 7);
  // One variable, one row and its two entries.
  EXPECT_EQ(SizeOfScenario(where.task->milp(), StagesOf(job.problem, where)).numbers, 4);
}

}  // namespace
}  // namespace solvent
