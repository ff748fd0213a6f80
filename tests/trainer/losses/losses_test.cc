#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/losses/loss.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

LossOutput Evaluate(const Loss& loss, const v1::Task& task, Doubles predicted, Doubles truth,
                    Doubles true_solution) {
  const LossInput input{task, predicted, truth, true_solution, {0, Purpose::kLoss}};
  v1::Milp milp = task.milp();
  const std::vector<double> objective = loss.Ask(input).at(0);
  milp.mutable_objective()->Assign(objective.begin(), objective.end());
  const v1::SolveResult answer = SolveProgram(milp);
  return loss.Differentiate(input, {{View(answer.values())}});
}

TEST(SpoPlusTest, Maximizing) {
  // 2 (12, 5, 3) - (10, 7, 4) = (14, 3, 2), which is best at (1, 0, 0): 14 against the truth's 5.
  const LossOutput output =
      Evaluate(*MakeSpoPlus(), TaskOf(TinyKnapsack()), {{12, 5, 3}}, {{10, 7, 4}}, {{0, 1, 1}});
  EXPECT_EQ(output.value, 9);
  EXPECT_THAT(output.gradient, ElementsAre(2, -2, -2));
}

TEST(SpoPlusTest, MinimizingThroughACostMap) {
  // Choose x at 1 + 3 a, or y at 2 b. The truth (1, 3) gives (4, 6), so x. The prediction (2, 2)
  // extrapolates to (3, 1), which gives (10, 2), so y.
  const auto task = Parse<v1::Task>(R"pb(
    milp {
      variable_lower: [ 0, 0 ]
      variable_upper: [ 1, 1 ]
      integer: [ true, true ]
      objective: [ 1, 0 ]
      row_lower: 1
      row_upper: 1
      matrix {
        row_starts: [ 0, 2 ]
        columns: [ 0, 1 ]
        values: [ 1, 1 ]
      }
    }
    cost_map {
      cost_count: 2
      multipliers {
        row_starts: [ 0, 1, 2 ]
        columns: [ 0, 1 ]
        values: [ 3, 2 ]
      }
    })pb");
  const LossOutput output = Evaluate(*MakeSpoPlus(), task, {{2, 2}}, {{1, 3}}, {{1, 0}});
  EXPECT_EQ(output.value, 8);
  EXPECT_THAT(output.gradient, ElementsAre(6, -4));
}

TEST(SpoPlusTest, TheTruthHasNoLoss) {
  const LossOutput output =
      Evaluate(*MakeSpoPlus(), TaskOf(TinyKnapsack()), {{10, 7, 4}}, {{10, 7, 4}}, {{0, 1, 1}});
  EXPECT_EQ(output.value, 0);
  EXPECT_THAT(output.gradient, ElementsAre(0, 0, 0));
}

TEST(MseTest, ValueAndGradient) {
  const LossOutput output =
      MakeMse()->Differentiate({v1::Task(), {{1, 5}}, {{2, 2}}, {}, {0, Purpose::kLoss}}, {});
  EXPECT_EQ(output.value, 5);
  EXPECT_THAT(output.gradient, ElementsAre(-1, 3));
}

TEST(MakeLossTest, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT(MakeLoss("huber"), IsRefused("mse, spo-plus"));
}

}  // namespace
}  // namespace solvent
