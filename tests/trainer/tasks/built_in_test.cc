#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "common/cost_map.h"
#include "common/validation.h"
#include "tests/support/cost_jobs.h"
#include "tests/support/programs.h"
#include "trainer/tasks/built_in/families.h"

namespace solvent {
namespace {

using ::testing::Each;
using ::testing::Gt;

v1::Task Draw(const CostJob& loaded, int index) {
  return (DrawTask(loaded, KeyedRandom(0, Purpose::kTestTask, 0, index)))->task();
}

v1::SolveResult SolveWithCosts(const v1::Task& task, Doubles costs) {
  v1::Milp milp = task.milp();
  const std::vector<double> objective = ObjectiveFor(task, costs);
  milp.mutable_objective()->Assign(objective.begin(), objective.end());
  return SolveProgram(milp);
}

double Sum(Doubles values) { return std::accumulate(values.begin(), values.end(), 0.0); }

class FamilyTest : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(
    ThePapersSixteenSettingsAndOthers, FamilyTest,
    testing::Values(
        "knapsack { task_relative_capacity { low: 0.4 high: 0.6 } }",
        "knapsack { task_relative_capacity { low: 0.25 high: 0.75 } }",
        "knapsack { task_relative_capacity { low: 0 high: 1 } }",
        "knapsack { weights { mean: 1 stddev: 0.25 } vary_weights: true }",
        "knapsack { weights { mean: 1 stddev: 0.5 } vary_weights: true }",
        "knapsack { weights { mean: 1 stddev: 0.75 } vary_weights: true }",
        "knapsack { task_items: 32 }", "knapsack { task_items: 20 }", "knapsack { task_items: 8 }",
        "facility_location { task_capacities { mean: 10 stddev: 2.5 } }",
        "facility_location { task_capacities { mean: 10 stddev: 5 } }",
        "facility_location { task_capacities { mean: 10 stddev: 7.5 } }",
        "facility_location { task_demands { mean: 2.5 stddev: 0.625 } }",
        "facility_location { task_demands { mean: 2.5 stddev: 1.25 } }",
        "facility_location { task_demands { mean: 2.5 stddev: 1.875 } }",
        "lattice { vary_end_points: true }", "grid { rows: 4 columns: 7 vary_end_points: true }",
        "lot_sizing { products: 2 periods: 4 vary_demands: true }",
        "multi_knapsack { items: 12 vary_weights: true }",
        "multi_knapsack { items: 12 task_relative_capacity { low: 0 high: 1 } }",
        "matching { vary_groups: true }", "matching { task_shares { low: 0 high: 0.5 } }",
        "tour { cities: 12 task_cities: 6 }"),
    [](const auto& test) { return NameFromText(test.param); });

TEST_P(FamilyTest, DrawsAreKeyedDifferentValidAndSolvable) {
  const CostJob loaded = *Load(GetParam());
  EXPECT_THAT(ValidateTask(loaded.problem.tasks->base()->task()), IsOk());
  EXPECT_EQ(Draw(loaded, 3).SerializeAsString(), Draw(*Load(GetParam()), 3).SerializeAsString());
  std::set<std::string> distinct;
  for (int i = 0; i < 30; ++i) {
    const v1::Task task = Draw(loaded, i);
    distinct.insert(task.SerializeAsString());
    ASSERT_THAT(ValidateTask(task), IsOk());
    ASSERT_EQ(task.cost_map().cost_count(), loaded.problem.data.cost_names.size());
    ASSERT_EQ(SolveWithCosts(task, loaded.problem.data.Costs(i)).status(),
              v1::SOLVE_STATUS_OPTIMAL);
  }
  EXPECT_GT(distinct.size(), 25);
}

TEST(KnapsackTest, ASubsetKeepsItsItemsWeightsAndCosts) {
  const CostJob loaded = *Load("knapsack { task_items: 8 }");
  const v1::Task task = Draw(loaded, 0);
  ASSERT_EQ(VariableCount(task.milp()), 8);
  for (int j = 0; j < 8; ++j) {
    const int item = task.cost_map().multipliers().columns(j);
    EXPECT_EQ(task.milp().matrix().values(j),
              loaded.problem.tasks->base()->milp().matrix().values(item));
  }
  EXPECT_DOUBLE_EQ(task.milp().row_upper(0), Sum(View(task.milp().matrix().values())) / 2);
}

TEST(FacilityLocationTest, TransportCostsAreUnitCostsTimesDemand) {
  // One facility of capacity 10 serves two customers who each want 3.
  const CostJob loaded = *Load(
      "facility_location { facilities: 1 customers: 2 capacities { mean: 10 } demands { mean: 3 } "
      "}");
  EXPECT_EQ(SolveWithCosts(loaded.problem.tasks->base()->task(), {{100, 1, 2}}).objective(),
            100 + 3 * 1 + 3 * 2);
  EXPECT_THAT(Load("facility_location { capacities { mean: 1 } }"), IsRefused("infeasible"));
}

TEST(ShortestPathTest, ShapesAndLengths) {
  const v1::Task lattice = Load("lattice {}")->problem.tasks->base()->task();
  EXPECT_EQ(VariableCount(lattice.milp()), 80);
  EXPECT_EQ(lattice.cost_map().cost_count(), 40);
  EXPECT_TRUE(lattice.cost_map().has_floor());
  EXPECT_EQ(SolveWithCosts(lattice, std::vector<double>(40, 1)).objective(), 8);
  const v1::Task grid = Load("grid { rows: 3 columns: 6 }")->problem.tasks->base()->task();
  EXPECT_EQ(VariableCount(grid.milp()), 27);
  EXPECT_EQ(SolveWithCosts(grid, std::vector<double>(27, -1)).objective(), -7);
}

TEST(LotSizingTest, TheDefaultHasAboutFiveThousandVariables) {
  EXPECT_EQ(VariableCount(Load("lot_sizing {}")->problem.tasks->base()->milp()), 5064);
}

TEST(MultiKnapsackTest, EachDimensionHasItsOwnCapacity) {
  const CostJob loaded = *Load(
      "multi_knapsack { items: 10 dimensions: 2 weights { low: 2 high: 2 } task_relative_capacity "
      "{ low: 0.1 high: 0.9 } }");
  EXPECT_THAT(loaded.problem.tasks->base()->milp().row_upper(), testing::ElementsAre(10, 10));
  const v1::Task task = Draw(loaded, 0);
  EXPECT_NE(task.milp().row_upper(0), task.milp().row_upper(1));
  EXPECT_EQ(SolveWithCosts(task, std::vector<double>(10, 1)).objective(),
            std::floor(std::ranges::min(task.milp().row_upper()) / 2));
  EXPECT_THAT(Load("multi_knapsack { weights { low: 2 high: 1 } }"),
              IsRefused("multi_knapsack: weights.high is 1"));
}

TEST(MatchingTest, TheOptimumIsTheBestDiverseMatching) {
  const CostJob loaded =
      *Load("matching { nodes: 4 same_share: 0.5 different_share: 0.3 vary_groups: true }");
  int constrained = 0;
  for (int i = 0; i < 20; ++i) {
    const v1::Task task = Draw(loaded, i);
    const Doubles values = loaded.problem.data.Costs(i);
    std::vector<bool> same(16);
    ForEachEntry(task.milp().matrix(), 8, [&](int pair, double value) { same[pair] = value > 0; });
    double best = 0;
    double best_of_all = 0;
    std::vector<int> partner = {0, 1, 2, 3};
    do {
      for (int matched = 0; matched < 16; ++matched) {
        double value = 0;
        double within = 0;
        double across = 0;
        for (int left = 0; left < 4; ++left) {
          if ((matched >> left & 1) == 0) continue;
          value += values[4 * left + partner[left]];
          ++(same[4 * left + partner[left]] ? within : across);
        }
        best_of_all = std::max(best_of_all, value);
        if (within >= 0.5 * (within + across) && across >= 0.3 * (within + across))
          best = std::max(best, value);
      }
    } while (std::ranges::next_permutation(partner).found);
    ASSERT_NEAR(SolveWithCosts(task, values).objective(), best, 1e-9);
    constrained += best < best_of_all ? 1 : 0;
  }
  EXPECT_GT(constrained, 5);
  EXPECT_THAT(Load("matching { same_share: 0.9 }"), IsRefused("same_share + different_share"));
}

TEST(TourTest, TheOptimumIsTheShortestRoundTrip) {
  for (const int cities : {3, 4, 7}) {
    const CostJob loaded = *Load(absl::StrCat("tour { cities: ", cities, " }"));
    const std::vector<std::string>& edges = loaded.problem.data.cost_names;
    for (int seed = 0; seed < 8; ++seed) {
      KeyedRandom random(seed, Purpose::kSample);
      std::vector<double> costs(edges.size());
      for (double& cost : costs) cost = random.Normal();
      std::vector<int> order(cities);
      std::iota(order.begin(), order.end(), 0);
      double shortest = kInfinity;
      do {
        double length = 0;
        for (int i = 0; i < cities; ++i) {
          const auto [a, b] = std::minmax(order[i], order[(i + 1) % cities]);
          length +=
              costs[std::ranges::find(edges, absl::StrCat("edge", a, "_", b)) - edges.begin()];
        }
        shortest = std::min(shortest, length);
      } while (std::next_permutation(order.begin() + 1, order.end()));
      ASSERT_NEAR(SolveWithCosts(loaded.problem.tasks->base()->task(), costs).objective(), shortest,
                  1e-9);
    }
  }
  EXPECT_EQ(SolveWithCosts(Draw(*Load("tour { task_cities: 5 }"), 0), std::vector<double>(28, 1))
                .objective(),
            5);
  EXPECT_THAT(Load("tour { cities: 5 task_cities: 6 }"), IsRefused("tour: task_cities is 6"));
}

TEST(SyntheticDataTest, CostsFollowThePolynomial) {
  // With one feature, each cost has either that feature or none.
  const Dataset data = Load("knapsack {} synthetic { features: 1 }")->problem.data;
  const double with = (std::pow(data.Features(7)[0] + 3, 6) + 1) / std::pow(3.5, 6);
  const double without = 730 / std::pow(3.5, 6);
  const std::vector<double> costs(data.Costs(7).begin(), data.Costs(7).end());
  EXPECT_THAT(costs, Each(testing::AnyOf(testing::DoubleEq(with), testing::DoubleEq(without))));
  EXPECT_EQ(std::set(costs.begin(), costs.end()).size(), 2);
  EXPECT_EQ(data.train.size(), 800);
}

TEST(SyntheticDataTest, NoiseIsMultiplicativeAndTestSamplesStayPut) {
  const Dataset clean = Load("knapsack {}")->problem.data;
  const Dataset noisy =
      Load("knapsack {} synthetic { noise: 0.5 train_samples: 10 }")->problem.data;
  std::vector<double> ratios(40);
  for (int k = 0; k < 40; ++k)
    ratios[k] = noisy.Costs(noisy.test[0])[k] / clean.Costs(clean.test[0])[k];
  EXPECT_THAT(ratios, Each(testing::AllOf(Gt(0.5), testing::Lt(1.5))));
  EXPECT_THAT(ratios, testing::Contains(Gt(1.25)));
}

}  // namespace
}  // namespace solvent
