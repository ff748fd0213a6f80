#include "trainer/graph/task_graph.h"

#include <cmath>

#include "common/quadratic.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

TEST(TaskGraphsTest, EachRowOfTheQuadraticTermsIsANode) {
  v1::Milp milp = TinyKnapsack();
  AddProduct(0, 0, -3, milp);
  AddProduct(0, 2, 2, milp);
  AddProduct(2, 2, -5, milp);
  TaskGraphs graphs;
  graphs.Add(TaskOf(milp));
  EXPECT_THAT(graphs.graph.edge_variables, ElementsAre(0, 1, 2, 0, 2, 0, 2));
  EXPECT_THAT(graphs.graph.edge_constraints, ElementsAre(0, 0, 0, 1, 1, 2, 2));
  EXPECT_THAT(graphs.graph.edge_features, ElementsAre(5, 4, 3, 3, -1, -1, 5));
  EXPECT_EQ(ProgramGraph(TaskOf(milp)).nodes(), 6);
}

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

BipartiteGraph InvariantGraph(double first_scale, double second_scale) {
  v1::Milp milp;
  AddVariable(0, 1, true, 0, milp);
  AddVariable(-kInfinity, -3, false, 0, milp);
  AddDenseRow({8 * first_scale, {first_scale, 3 * first_scale}, kInfinity}, milp);
  AddDenseRow({5 * second_scale, {5 * second_scale, 0}, 5 * second_scale}, milp);
  TaskGraphs graphs(/*invariant=*/true);
  graphs.Add(TaskOf(milp));
  return graphs.graph;
}

TEST(TaskGraphsTest, InvariantFeaturesByHandAtAnyScaleOfTheRows) {
  const auto near = [](const std::vector<double>& values) {
    return testing::Pointwise(testing::FloatNear(1e-6), values);
  };
  const double two_edges = std::sqrt(2) / (1 + std::sqrt(2));
  for (const BipartiteGraph& graph : {InvariantGraph(1, 1), InvariantGraph(1e6, 1e-3)}) {
    EXPECT_THAT(graph.variable_features, near({two_edges, 1, 1, 1, 0, std::log(2), std::log(2), 0.5,
                                               0, 0, 1, 0, -std::log(4), std::log(2)}));
    EXPECT_THAT(graph.constraint_features,
                near({two_edges, -std::log(3), -0.8, 0, 1, 0.5, std::log(2), 0.5, 1, 1}));
    EXPECT_THAT(graph.edge_features, near({-0.5, -1.5, 1}));
  }
}

}  // namespace
}  // namespace solvent
