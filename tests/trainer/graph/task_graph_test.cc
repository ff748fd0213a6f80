#include "trainer/graph/task_graph.h"

#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

TEST(TaskGraphsTest, RowsOfEveryKindInTwoDisjointTasks) {
  v1::Milp milp;
  for (int j = 0; j < 2; ++j) AddVariable(0, 1, true, 0, milp);
  AddDenseRow({1, {2, 3}, kInfinity}, milp);
  AddDenseRow({4, {5, 0}, 4}, milp);
  AddDenseRow({6, {0, 8}, 7}, milp);
  AddDenseRow({-kInfinity, {9, 9}, kInfinity}, milp);
  v1::Task second = TaskOf(TinyKnapsack());
  second.mutable_cost_map()->set_cost_count(2);
  second.mutable_cost_map()->mutable_multipliers()->set_columns(2, 0);

  TaskGraphs graphs;
  graphs.Add(TaskOf(milp));
  graphs.Add(second);
  EXPECT_THAT(graphs.graph.variable_features, ElementsAre(2, 3, 1, 1, 1));
  EXPECT_THAT(graphs.graph.constraint_features, ElementsAre(2, -1, 1, 4, 1, 7, 1, -6, 3, 7));
  EXPECT_THAT(graphs.graph.edge_features, ElementsAre(-2, -3, 5, 8, -8, 5, 4, 3));
  EXPECT_THAT(graphs.graph.edge_variables, ElementsAre(0, 1, 0, 1, 1, 2, 3, 4));
  EXPECT_THAT(graphs.graph.edge_constraints, ElementsAre(0, 0, 1, 2, 3, 4, 4, 4));
  EXPECT_THAT(graphs.link_costs, ElementsAre(0, 1, 2, 3, 2));
  EXPECT_THAT(graphs.link_weights, ElementsAre(1, 1, 0.5, 1, 0.5));
}

}  // namespace
}  // namespace solvent
