#include "trainer/training/recorded_decisions.h"

#include <cmath>

#include "tests/support/programs.h"
#include "tests/support/workloads.h"
#include "trainer/models/network.h"
#include "trainer/training/initial_model.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/recipe.h"
#include "trainer/training/training_loop.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// TinyKnapsack, where a was chosen if x is positive, and otherwise b and c.
Inputs Decisions() {
  Inputs inputs;
  inputs.family = {.listed = {{"tiny", Share(TaskOf(TinyKnapsack()))}},
                   .cost_names = {"a", "b", "c"}};
  Dataset& data = inputs.data;
  data = {.feature_names = {"x"},
          .cost_names = inputs.family.cost_names,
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
  return inputs;
}

absl::StatusOr<Workload> WorkloadOf(Inputs inputs, const std::string& job = "") {
  Workload workload(
      Parse<v1::JobSpec>(
          "cost_prediction { recipe: RECIPE_LINEAR training { epochs: 60 batch_size: 8 } " + job +
          "}"),
      std::move(inputs));
  SOLVENT_RETURN_IF_ERROR(ApplyRecipe({}, workload));
  return workload;
}

struct Listener : JobObserver {
  void OnWarning(const std::string& warning) override { warnings.push_back(warning); }
  std::vector<std::string> warnings;
};

// How many of the recorded decisions a trained model makes again.
int Reproduced(const Workload& workload, Listener& listener) {
  Metrics metrics;
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({}, metrics);
  PoolLane lane(*pool, "test", {});
  JobSolves solves(lane);
  v1::StoredModel model = InitialModel(workload);
  EXPECT_THAT(Train(workload, solves, {listener}, model), IsOk());
  const Network network(model, Device::kCpu);
  const DeviceVector weights(FlattenParameters(model), Device::kCpu);
  int same = 0;
  for (const int sample : workload.data.train) {
    const Case where{sample, workload.family.base()};
    const std::vector<double> costs = network.Predict(weights, workload.data, {&where, 1}).costs;
    v1::Milp milp = TinyKnapsack();
    milp.mutable_objective()->Assign(costs.begin(), costs.end());
    same += std::ranges::equal(SolveProgram(milp).values(), workload.data.Costs(sample)) ? 1 : 0;
  }
  return same;
}

TEST(RecordedDecisionsTest, TheFenchelYoungLossesLearnFromThem) {
  EXPECT_EQ(LossName(*WorkloadOf(Decisions())), "perturbed-fenchel-young");
  for (const char* job : {"", "loss: 'regularized-fenchel-young'"}) {
    Listener listener;
    EXPECT_EQ(Reproduced(*WorkloadOf(Decisions(), job), listener), 40) << job;
    EXPECT_THAT(listener.warnings, ElementsAre());
  }
}

TEST(RecordedDecisionsTest, LossesThatNeedCostsAreRefused) {
  EXPECT_THAT(WorkloadOf(Decisions(), "loss: 'spo-plus'"),
              IsRefused("spo-plus needs true costs, but the data holds decisions; use "
                        "perturbed-fenchel-young or regularized-fenchel-young"));
  EXPECT_THAT(WorkloadOf(Decisions(), "method: METHOD_MSE"), IsRefused("mse needs true costs"));
}

TEST(RecordedDecisionsTest, AFewInfeasibleOnesAreLeftOutWithANote) {
  Inputs inputs = Decisions();
  inputs.data.costs[3] = 1;
  inputs.data.costs[6] = 0.5;
  inputs.data.costs[9] = -1;
  inputs.data.costs[12] = 0.9999;
  const Workload workload = *WorkloadOf(std::move(inputs));
  EXPECT_THAT(RecordedDecision(workload, 4), ElementsAre(0.9999, 0, 0));
  Listener listener;
  EXPECT_EQ(Reproduced(workload, listener), 36);
  EXPECT_THAT(listener.warnings,
              ElementsAre(HasSubstr("3 of the 40 training decisions are infeasible (at past.csv "
                                    "line 3, constraint 0 comes to 12")));
}

TEST(RecordedDecisionsTest, MostlyInfeasibleOnesAreRefused) {
  Inputs inputs = Decisions();
  std::ranges::fill(inputs.data.costs, 2);
  EXPECT_THAT(WorkloadOf(std::move(inputs)), IsRefused("line 2, x0 is 2, outside its bounds"));
}

TEST(RecordedDecisionsTest, EachStaysOnItsOwnTask) {
  v1::Milp tight = TinyKnapsack();
  tight.set_row_upper(0, 5);
  Inputs inputs = Decisions();
  const TaskPtr roomy = inputs.family.base();
  inputs.family.listed.insert(inputs.family.listed.begin(), {"tight", Share(TaskOf(tight))});
  EXPECT_THAT(WorkloadOf(inputs), IsRefused("this job draws its tasks"));
  for (int i = 0; i < 40; ++i)
    inputs.family.own.push_back(i % 2 == 0 ? inputs.family.base() : roomy);
  for (const char* method : {"method: METHOD_SPO", "method: METHOD_IMPLICIT"})
    EXPECT_EQ(InfeasibleDecisionsNote(*WorkloadOf(inputs, method)), std::nullopt);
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
