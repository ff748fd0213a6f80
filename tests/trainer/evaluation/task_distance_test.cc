#include "trainer/evaluation/task_distance.h"

#include "tests/support/cost_jobs.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Knapsacks(double spread, const std::string& more = "") {
  return absl::StrCat("knapsack { vary_weights: true weights { mean: 1 stddev: ", spread,
                      " } } method: METHOD_IMPLICIT ", more);
}

v1::StoredModel ModelWithSample(const std::string& job) {
  const CostJob loaded = *Load(job);
  v1::StoredModel model = InitialModel(loaded);
  *model.mutable_provenance()->mutable_training_tasks() = SampleTrainingTasks(
      *loaded.settings.training.tasks, loaded.problem.data.train, 0, model.inputs().shared_head());
  EXPECT_THAT(ValidateStoredModel(model), IsOk());
  return model;
}

int WarningsIn100(const v1::StoredModel& model, const std::string& job) {
  const CostJob loaded = *Load(job);
  TaskDistanceMeter meter(model);
  int warnings = 0;
  for (std::uint64_t i = 0; i < 100; ++i) {
    const TaskPtr task = DrawTask(loaded, {1, Purpose::kTestTask, 0, i});
    warnings += meter.Measure(task->task(), "a task").value().beyond_training() ? 1 : 0;
  }
  return warnings;
}

TEST(TaskDistanceTest, WarnsOfWiderWeightsAndSeldomOfTheSame) {
  for (const char* heads : {"", "network { heads: HEADS_SHARED }"}) {
    const v1::StoredModel model = ModelWithSample(Knapsacks(0.25, heads));
    EXPECT_GE(WarningsIn100(model, Knapsacks(0.75)), 90) << heads;
    EXPECT_LE(WarningsIn100(model, Knapsacks(0.25)), 10) << heads;
  }
}

TEST(TaskDistanceTest, ATasksDistanceDoesNotDependOnHowManyCameBeforeIt) {
  const v1::StoredModel model = ModelWithSample(
      "knapsack { items: 5 task_relative_capacity { low: 0.2 high: 0.8 } } method: "
      "METHOD_IMPLICIT");
  const CostJob loaded =
      *Load("knapsack { items: 5 task_relative_capacity { low: 0.2 high: 0.8 } }");
  TaskDistanceMeter meter(model);
  for (std::uint64_t i = 0; i < 40; ++i) {
    const TaskPtr task = DrawTask(loaded, {1, Purpose::kTestTask, 0, i});
    EXPECT_EQ(meter.Measure(task->task(), "a task")->distance(),
              TaskDistanceMeter(model).Measure(task->task(), "a task")->distance());
  }
}

TEST(TaskDistanceTest, ShuffledWeightsAreNewOnlyToSeparateHeads) {
  for (const bool shared : {false, true}) {
    const v1::StoredModel model =
        ModelWithSample(shared ? "knapsack {} network { heads: HEADS_SHARED }" : "knapsack {}");
    v1::Task task = model.inputs().base_task();
    TaskDistanceMeter meter(model);
    EXPECT_EQ(meter.Measure(task, "same")->distance(), 0);
    task.mutable_milp()->mutable_matrix()->mutable_values()->SwapElements(0, 1);
    EXPECT_EQ(meter.Measure(task, "shuffled")->percentile(), shared ? 0 : 100);
  }
}

TEST(TaskDistanceTest, TasksThatAreTooLargeAreSkippedWithANote) {
  const std::string large =
      "knapsack { items: 5000 } synthetic { train_samples: 2 } network { heads: HEADS_SHARED }";
  const v1::StoredModel model = ModelWithSample(large);
  EXPECT_TRUE(model.provenance().training_tasks().tasks().empty());
  TaskDistanceMeter meter(model);
  EXPECT_FALSE(meter.Measure(model.inputs().base_task(), "large").has_value());
  EXPECT_THAT(meter.Notes(), ElementsAre(HasSubstr("too large")));
}

TEST(TaskDistanceTest, RankCorrelationByHand) {
  EXPECT_DOUBLE_EQ(*RankCorrelation({{1, 2, 3, 4}}, {{1, 100, 10, 1000}}), 0.8);
  EXPECT_NEAR(*RankCorrelation({{1, 2, 3}}, {{5, 5, 0}}), -std::sqrt(0.75), 1e-12);
  EXPECT_FALSE(RankCorrelation({{1, 2}}, {{3, 3}}).has_value());
}

}  // namespace
}  // namespace solvent
