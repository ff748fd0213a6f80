#include "trainer/evaluation/recorded_decisions.h"

#include <cmath>

#include "tests/support/cost_jobs.h"
#include "tests/support/programs.h"
#include "trainer/models/network.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// TinyKnapsack, where a was chosen if x is positive, and otherwise b and c.
ProblemData Decisions() {
  ProblemData problem;
  problem.tasks = ListedTasks({{"tiny", Share(TaskOf(TinyKnapsack()))}});
  Dataset& data = problem.data;
  data = {.feature_names = {"x"},
          .cost_names = {"a", "b", "c"},
          .holds_decisions = true,
          .file_name = "past.csv"};
  for (int i = 0; i < 40; ++i) {
    const double x = (i % 2 == 0 ? 1 : -1) * (1.2 + std::sin(i));
    const double a = x > 0 ? 1 : 0;
    data.features.push_back(x);
    data.costs.insert(data.costs.end(), {a, 1 - a, 1 - a});
    data.train.push_back(i);
    data.lines.push_back(i + 2);
  }
  return problem;
}

absl::StatusOr<CostJob> JobOn(ProblemData problem, const std::string& job = "") {
  return ResolveCostJob(
      Parse<v1::JobSpec>(
          "cost_prediction { recipe: RECIPE_LINEAR training { epochs: 60 batch_size: 8 } " + job +
          "}"),
      std::move(problem), nullptr, {});
}

struct Listener : JobObserver {
  void OnWarning(const v1::Diagnostic& warning) override { warnings.push_back(warning.text()); }
  std::vector<std::string> warnings;
};

// How many of the recorded decisions a trained model makes again.
int Reproduced(const CostJob& loaded, Listener& listener) {
  Metrics metrics;
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({}, metrics);
  PoolLane lane(*pool, "test", {});
  JobSolves solves(lane);
  v1::StoredModel model = InitialModel(loaded);
  EXPECT_THAT(TrainAlone(loaded, solves, {listener}, model), IsOk());
  const auto network = MakeDifferentiableModel(model, Device::kCpu);
  int same = 0;
  for (const int sample : loaded.problem.data.train) {
    const Case where{sample, loaded.problem.tasks->base()};
    const std::vector<double> costs = network->Predict(loaded.problem.data, {&where, 1}).costs;
    v1::Milp milp = TinyKnapsack();
    milp.mutable_objective()->Assign(costs.begin(), costs.end());
    same +=
        std::ranges::equal(SolveProgram(milp).values(), loaded.problem.data.Costs(sample)) ? 1 : 0;
  }
  return same;
}

TEST(RecordedDecisionsTest, TheFenchelYoungLossesLearnFromThem) {
  EXPECT_EQ(JobOn(Decisions())->settings.training.loss->definition().name,
            "perturbed-fenchel-young");
  for (const char* job : {"", "loss: 'regularized-fenchel-young'"}) {
    Listener listener;
    EXPECT_EQ(Reproduced(*JobOn(Decisions(), job), listener), 40) << job;
    EXPECT_THAT(listener.warnings, ElementsAre());
  }
}

TEST(RecordedDecisionsTest, LossesThatNeedCostsAreRefused) {
  EXPECT_THAT(JobOn(Decisions(), "loss: 'spo-plus'"),
              IsRefused("spo-plus needs true costs, but the data holds decisions; use "
                        "perturbed-fenchel-young or regularized-fenchel-young"));
  EXPECT_THAT(JobOn(Decisions(), "method: METHOD_MSE"), IsRefused("mse needs true costs"));
}

TEST(RecordedDecisionsTest, AFewInfeasibleOnesAreLeftOutWithANote) {
  ProblemData problem = Decisions();
  problem.data.costs[3] = 1;
  problem.data.costs[6] = 0.5;
  problem.data.costs[9] = -1;
  problem.data.costs[12] = 0.9999;
  const CostJob loaded = *JobOn(std::move(problem));
  Listener listener;
  EXPECT_EQ(Reproduced(loaded, listener), 36);
  EXPECT_THAT(listener.warnings,
              ElementsAre(HasSubstr("3 of the 40 training decisions are infeasible (at past.csv "
                                    "line 3, constraint 0 comes to 12")));
  Metrics metrics;
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({}, metrics);
  PoolLane lane(*pool, "test", {});
  JobSolves solves(lane);
  const TaskPtr& task = loaded.problem.tasks->base();
  const ReferenceRequest recorded = SupervisionOf(loaded.problem)
                                        ->NewReferences({}, solves, /*remember=*/false)
                                        ->Start({{3, task}, {4, task}}, Urgency::kNow);
  EXPECT_THAT(recorded.solution(0), ElementsAre());
  EXPECT_THAT(recorded.solution(1), ElementsAre(0.9999, 0, 0));
}

TEST(RecordedDecisionsTest, MostlyInfeasibleOnesAreRefused) {
  ProblemData problem = Decisions();
  std::ranges::fill(problem.data.costs, 2);
  EXPECT_THAT(JobOn(std::move(problem)), IsRefused("line 2, x0 is 2, outside its bounds"));
}

TEST(RecordedDecisionsTest, EachStaysOnItsOwnTask) {
  v1::Milp tight = TinyKnapsack();
  tight.set_row_upper(0, 5);
  ProblemData problem = Decisions();
  const std::vector<NamedTask> listed = {{"tight", Share(TaskOf(tight))},
                                         problem.tasks->listed()[0]};
  problem.tasks = ListedTasks(listed);
  EXPECT_THAT(JobOn(problem), IsRefused("this job draws its tasks"));
  SampleTasks own;
  for (int i = 0; i < 40; ++i) {
    own.tasks.push_back(listed[i % 2].task);
    own.origins.push_back(i % 2);
  }
  problem.tasks = OwnTasks(listed, own);
  EXPECT_EQ(SupervisionOf(problem)->LeftOutNote(), std::nullopt);
  for (const char* method : {"method: METHOD_SPO", "method: METHOD_IMPLICIT"}) {
    const CostJob job = *JobOn(problem, method);
    EXPECT_THAT(job.settings.training.tasks->own_tasks(), testing::ElementsAreArray(own.tasks));
  }
}

TEST(CostScalesTest, AreMeanMagnitudesOverTheSamplesThatHaveTheCost) {
  Dataset data{.cost_names = {"a", "b", "c"},
               .costs = {-2, 0, 0, 4, 9, 0, 99, 99, 99},
               .absent = {false, true, false, false, false, false, false, false, false},
               .train = {0, 1}};
  EXPECT_THAT(CostScales(data), ElementsAre(3, 9, testing::DoubleEq(3)));
  data.holds_decisions = true;
  EXPECT_THAT(CostScales(data), ElementsAre(1, 1, 1));
}

}  // namespace
}  // namespace solvent
