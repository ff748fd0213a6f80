#include "trainer/graph/tree_distance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/graphs.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/graph/assignment.h"
#include "trainer/graph/task_graph.h"

namespace solvent {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;

double Distance(const AttributedGraph& a, const AttributedGraph& b, const TreeMetric& metric) {
  return Forest::Create(a, metric)->DistanceTo(*Forest::Create(b, metric));
}

TreeMetric SomeMetric() { return {{0.5, 2}, 0.7}; }

TEST(AssignerTest, AgreesWithEnumeration) {
  KeyedRandom random(1, Purpose::kSample);
  Assigner assigner;
  for (int trial = 0; trial < 500; ++trial) {
    const int columns = 1 + random.Index(6);
    const int rows = 1 + random.Index(columns);
    std::vector<double> costs(rows * columns);
    for (double& cost : costs) cost = trial % 2 == 0 ? random.Normal() : random.Index(4);
    std::vector<int> order(columns);
    std::iota(order.begin(), order.end(), 0);
    double best = kInfinity;
    do {
      double total = 0;
      for (int row = 0; row < rows; ++row) total += costs[row * columns + order[row]];
      best = std::min(best, total);
    } while (std::ranges::next_permutation(order).found);
    const std::span<const int> partners = assigner.Solve(costs, rows, columns);
    ASSERT_EQ(std::ranges::count(partners, -1), columns - rows);
    double total = 0;
    for (int j = 0; j < columns; ++j)
      total += partners[j] < 0 ? 0 : costs[partners[j] * columns + j];
    EXPECT_NEAR(total, best, 1e-12);
  }
}

TEST(TreeDistanceTest, PascalsWeights) {
  EXPECT_THAT(PascalWeights(4), ElementsAre(DoubleEq(1.0 / 3), 1, 3));
  EXPECT_THAT(PascalWeights(1), ElementsAre());
}

TEST(TreeDistanceTest, IsSymmetricAndKeepsTheTriangleInequality) {
  KeyedRandom random(2, Purpose::kSample);
  for (int trial = 0; trial < 300; ++trial) {
    const auto draw = [&] { return RandomGraph(random, 6, trial % 2 == 0).Build(); };
    const AttributedGraph a = draw();
    const AttributedGraph b = draw();
    const AttributedGraph c = draw();
    const double direct = Distance(a, b, SomeMetric());
    EXPECT_GT(direct, 0);
    EXPECT_NEAR(direct, Distance(b, a, SomeMetric()), 1e-9);
    EXPECT_LE(direct, Distance(a, c, SomeMetric()) + Distance(c, b, SomeMetric()) + 1e-9);
  }
}

TEST(TreeDistanceTest, DoesNotSeeTheNodesOrder) {
  KeyedRandom random(3, Purpose::kSample);
  for (int trial = 0; trial < 200; ++trial) {
    const GraphParts parts = RandomGraph(random, 8, /*rich=*/true);
    const std::vector<int> place = random.Permutation(static_cast<int>(parts.kinds.size()));
    GraphParts moved = parts;
    for (int node = 0; node < place.size(); ++node) {
      moved.kinds[place[node]] = parts.kinds[node];
      for (int f = 0; f < 2; ++f)
        moved.features[2 * place[node] + f] = parts.features[2 * node + f];
    }
    for (auto& edge : moved.edges) edge = {place[edge.to], place[edge.from], edge.weight};
    const AttributedGraph other = RandomGraph(random, 8, /*rich=*/true).Build();
    EXPECT_NEAR(Distance(parts.Build(), moved.Build(), SomeMetric()), 0, 1e-9);
    EXPECT_NEAR(Distance(parts.Build(), other, SomeMetric()),
                Distance(moved.Build(), other, SomeMetric()), 1e-9);
  }
}

TEST(TreeDistanceTest, OnlyPinsSeeShuffledCoefficients) {
  const v1::Task task = TaskOf(TinyKnapsack());
  v1::Task shuffled = task;
  shuffled.mutable_milp()->mutable_matrix()->mutable_values()->SwapElements(0, 2);
  shuffled.mutable_milp()->mutable_objective()->SwapElements(0, 2);
  const TreeMetric metric{{1}, 0.5};
  EXPECT_EQ(Distance(ProgramGraph(task), ProgramGraph(shuffled), metric), 0);
  // Two variables' weights differ by 2, as seen from each of them and from the row.
  *shuffled.mutable_milp()->mutable_objective() = task.milp().objective();
  const std::vector<int> pins = {0, 1, 2};
  EXPECT_DOUBLE_EQ(Distance(ProgramGraph(task, pins), ProgramGraph(shuffled, pins), metric),
                   4 * 0.5 * 2);
}

TEST(TreeDistanceTest, KindsAreNeverMatched) {
  EXPECT_DOUBLE_EQ(Distance({1, {3}, {}, {0}}, {1, {4}, {}, {1}}, {}), 7);
  EXPECT_DOUBLE_EQ(Distance({1, {3}, {}, {1}}, {1, {4}, {}, {1}}, {}), 1);
}

TEST(TreeDistanceTest, RefusesWhatWouldOverflow) {
  EXPECT_THAT(Forest::Create({1, {1e149, 1e149}, {{{0, 1}}}}, {{1e6}}), IsRefused("overflow"));
}

}  // namespace
}  // namespace solvent
