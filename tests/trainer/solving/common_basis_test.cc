#include "trainer/solving/common_basis.h"

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "tests/support/cost_jobs.h"
#include "trainer/evaluation/evaluation.h"

namespace solvent {
namespace {

constexpr int kProducts = 16;
constexpr int kWeeks = 25;

struct Factory {
  int days = 40;
  // How far each day's costs lie from their levels, as a share of those.
  double noise = 0.02;
  bool has_integer = false;
};

// Products share each week's capacity, and can be kept in stock.
std::string ProgramOf(const Factory& factory) {
  KeyedRandom random(1, Purpose::kBaseTask);
  std::string objective;
  std::string rows;
  for (int week = 0; week < kWeeks; ++week) {
    std::string capacity;
    for (int product = 0; product < kProducts; ++product) {
      const int j = week * kProducts + product;
      absl::StrAppendFormat(&objective, " + x%d + 0.2 s%d\n", j, j);
      absl::StrAppendFormat(&capacity, " + %g x%d", random.Uniform(0.8, 1.2), j);
      absl::StrAppendFormat(&rows, " x%d - s%d %s = %g\n", j, j,
                            week > 0 ? absl::StrCat("+ s", j - kProducts) : "",
                            random.Uniform(5, 10));
    }
    absl::StrAppend(&rows, capacity, " <= ", 10 * kProducts, "\n");
  }
  return absl::StrCat("min\n", objective, "st\n", rows, factory.has_integer ? "general\n x0\n" : "",
                      "end\n");
}

std::string HistoryOf(const Factory& factory) {
  std::string table = "weather";
  for (int j = 0; j < kProducts * kWeeks; ++j) absl::StrAppend(&table, ",x", j);
  KeyedRandom random(1, Purpose::kSample);
  for (int day = 0; day < factory.days; ++day) {
    KeyedRandom levels(1, Purpose::kCostMatrix);
    absl::StrAppend(&table, "\n", random.Normal());
    for (int j = 0; j < kProducts * kWeeks; ++j)
      absl::StrAppend(&table, ",", levels.Uniform(5, 10) * random.Normal(1, factory.noise));
  }
  return table;
}

CostJob JobOf(const Factory& factory) {
  return *Load(absl::StrCat("training { epochs: 2 } models { files { name: 'm.lp' text: '",
                            absl::CEscape(ProgramOf(factory)),
                            "' } } table { name: 't.csv' text: '",
                            absl::CEscape(HistoryOf(factory)), "' }"));
}

class CommonBasisTest : public testing::Test {
 protected:
  std::string BasisOf(const Factory& factory, absl::Time deadline = absl::InfiniteFuture()) {
    return *FindCommonBasis(JobOf(factory).problem, Parse<v1::SolveStrategy>("work: 5000"), {},
                            deadline, solves_);
  }

  Metrics metrics_;
  const std::unique_ptr<SolverPool> pool_ = *SolverPool::Create({}, metrics_);
  PoolLane lane_{*pool_, "test", {}};
  JobSolves solves_{lane_};
};

TEST_F(CommonBasisTest, ThereIsOneOnlyWhereItSavesWorkOnALinearProgram) {
  EXPECT_EQ(BasisOf({.has_integer = true}), "");
  EXPECT_EQ(solves_.counts().solved(), 0);
  EXPECT_EQ(BasisOf({.noise = 1}), "");
  EXPECT_EQ(BasisOf({}, absl::InfinitePast()), "");
  EXPECT_NE(BasisOf({}), "");
}

TEST_F(CommonBasisTest, ItStaysAsALongHistoryGrows) {
  const std::string basis = BasisOf({.days = 200});
  EXPECT_NE(basis, "");
  EXPECT_EQ(BasisOf({.days = 260}), basis);
}

TEST_F(CommonBasisTest, AJobThatStartsFromItReportsWhatColdSolvesGive) {
  const CostJob job = JobOf({});
  const FinishedJob finished = *RunLocally(job, /*threads=*/1);
  ASSERT_NE(*FindCommonBasis(job.problem, finished.result.strategy(), {}, absl::InfiniteFuture(),
                             solves_),
            "");
  EXPECT_EQ(RunLocally(job, /*threads=*/3)->result.weights_sha256(),
            finished.result.weights_sha256());
  const v1::Regrets cold =
      Evaluate(job.problem, job.settings.evaluation, {{&finished.model}}, Device::kCpu, solves_)
          ->result.regrets();
  EXPECT_EQ(finished.result.regrets().mean_objective(), cold.mean_objective());
  EXPECT_NEAR(finished.result.regrets().mean_optimum(), cold.mean_optimum(), 1e-6);
}

TEST_F(CommonBasisTest, OptimaAndDecisionsStartFromItButTheTestedModelDoesNot) {
  const CostJob job = JobOf({});
  const std::string basis = BasisOf({});
  JobSolves solves(lane_, {.common_basis = basis});
  const std::vector<Case> cases = {{job.problem.data.test[0], job.problem.tasks->base()}};
  const Doubles costs = job.problem.data.Costs(cases[0].sample);
  const Outlook outlook = Outlook::Certain({costs.size(), {costs.begin(), costs.end()}});
  for (const bool starts_cold : {false, true}) {
    PolicyRun run(job.problem, {.starts_cold = starts_cold}, solves, /*remember=*/false);
    PolicyRun::Batch batch = run.Start(cases, {&outlook, 1}, Urgency::kNow);
    ASSERT_THAT(run.Collect(batch), IsOk());
    const std::int64_t of_optimum = batch.references.optima[0]->work();
    EXPECT_EQ(batch.plans.SolveOf(0).work() > 2 * of_optimum, starts_cold);
  }
}

}  // namespace
}  // namespace solvent
