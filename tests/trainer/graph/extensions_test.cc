#include "trainer/graph/extensions.h"

#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "tests/support/graphs.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

constexpr v1::SetProblem kProblems[] = {v1::SET_PROBLEM_MAX_CLIQUE,
                                        v1::SET_PROBLEM_MAX_INDEPENDENT_SET};

std::vector<int> Members(unsigned mask) {
  std::vector<int> nodes;
  for (; mask != 0; mask &= mask - 1) nodes.push_back(std::countr_zero(mask));
  return nodes;
}

double InnerEdges(const AttributedGraph& graph, const std::vector<int>& set) {
  double edges = 0;
  for (const int a : set)
    edges += static_cast<double>(
                 std::ranges::count_if(set, [&](int b) { return graph.Adjacent(a, b); })) /
             2;
  return edges;
}

bool Admits(const AttributedGraph& graph, const SetRule& rule, const std::vector<int>& set) {
  return rule.Conflicts(static_cast<double>(set.size()), InnerEdges(graph, set)) == 0;
}

double SetValue(const AttributedGraph& graph, const SetRule& rule, const std::vector<int>& set) {
  return rule.Value(static_cast<double>(set.size()), InnerEdges(graph, set));
}

void ForRandomGraphs(
    const std::function<void(const AttributedGraph&, const SetRule&, KeyedRandom&)>& check) {
  KeyedRandom random(4, Purpose::kSample);
  for (int trial = 0; trial < 60; ++trial) {
    const AttributedGraph graph = RandomGraph(random, 7).Build();
    check(graph,
          {kProblems[trial % 2],
           trial % 4 < 2 ? v1::SET_FUNCTION_DENSITY : v1::SET_FUNCTION_PENALTY, graph.nodes()},
          random);
  }
}

TEST(SetRuleTest, ValuesByHand) {
  // Four of eight nodes, with three of their six pairs joined.
  EXPECT_DOUBLE_EQ((SetRule{kProblems[0], v1::SET_FUNCTION_DENSITY, 8}.Value(4, 3)), -0.75);
  EXPECT_DOUBLE_EQ((SetRule{kProblems[1], v1::SET_FUNCTION_DENSITY, 8}.Value(4, 3)), -0.125);
  EXPECT_DOUBLE_EQ((SetRule{kProblems[0]}.Value(4, 4)), -2);
  EXPECT_DOUBLE_EQ((SetRule{kProblems[1]}.Value(4, 1)), -3);
}

TEST(ExtensionsTest, EqualTheSetFunctionAtTheirCorners) {
  ForRandomGraphs([](const AttributedGraph& graph, const SetRule& rule, KeyedRandom&) {
    for (unsigned mask = 0; mask < 1U << graph.nodes(); ++mask) {
      const std::vector<int> set = Members(mask);
      std::vector<double> x(graph.nodes());
      for (const int node : set) x[node] = 1;
      const double value = SetValue(graph, rule, set);
      const Extended lovasz = LovaszExtension(graph, rule, x);
      EXPECT_DOUBLE_EQ(lovasz.value, value);
      EXPECT_EQ(lovasz.best_set, Admits(graph, rule, set) ? set : std::vector<int>());
      if (set.size() <= 3) {
        EXPECT_DOUBLE_EQ(BoundedExtension(graph, rule, x, 3).value, value);
      }
      if (set.size() <= 1) {
        EXPECT_DOUBLE_EQ(SingletonExtension(graph, rule, x).value, value);
      }
    }
  });
}

TEST(ExtensionsTest, GradientsMatchFiniteDifferences) {
  ForRandomGraphs([](const AttributedGraph& graph, const SetRule& rule, KeyedRandom& random) {
    const std::function<Extended(Doubles)> extensions[] = {
        [&](Doubles x) { return LovaszExtension(graph, rule, x); },
        [&](Doubles x) { return BoundedExtension(graph, rule, x, 2); },
        [&](Doubles x) { return SingletonExtension(graph, rule, x); }};
    std::vector<double> x(graph.nodes());
    for (double& share : x) share = random.Uniform() / graph.nodes();
    for (const auto& extension : extensions) {
      const Extended here = extension(x);
      EXPECT_TRUE(Admits(graph, rule, here.best_set));
      for (int node = 0; node < graph.nodes(); ++node) {
        std::vector<double> moved = x;
        moved[node] += 1e-8;
        EXPECT_NEAR((extension(moved).value - here.value) / 1e-8, here.gradient[node], 1e-5);
      }
    }
  });
}

TEST(ExtensionsTest, TheBoundedOneKeepsEachNodesMarginal) {
  // With no edges, the penalty is minus the set's size.
  const AttributedGraph graph(1, std::vector<double>(5, 1), {});
  const Extended extended =
      BoundedExtension(graph, {kProblems[1]}, {{0.1, 0.3, 0.05, 0.2, 0.15}}, 2);
  EXPECT_NEAR(extended.value, -0.8, 1e-12);
  EXPECT_THAT(extended.best_set, ElementsAre(1, 3));
}

TEST(ExtensionsTest, ReinforceEstimatesTheStandardizedGradient) {
  const AttributedGraph graph(1, std::vector<double>(4, 1), {{{0, 1}, {1, 2}, {0, 2}, {2, 3}}});
  const SetRule rule{kProblems[0]};
  const auto moment = [&](std::vector<double> logits, int power) {
    double sum = 0;
    for (unsigned mask = 0; mask < 16; ++mask) {
      double chance = 1;
      for (int node = 0; node < 4; ++node)
        chance /= 1 + std::exp((mask >> node & 1) != 0 ? -logits[node] : logits[node]);
      sum += chance * std::pow(SetValue(graph, rule, Members(mask)), power);
    }
    return sum;
  };
  const std::vector<double> logits = {0.5, -1, 0, 1};
  std::vector<double> x(4);
  std::ranges::transform(logits, x.begin(),
                         [](double logit) { return 1 / (1 + std::exp(-logit)); });
  const double spread = std::sqrt(moment(logits, 2) - std::pow(moment(logits, 1), 2));
  KeyedRandom random(5, Purpose::kLoss);
  for (int node = 0; node < 4; ++node) {
    double estimate = 0;
    for (int i = 0; i < 100; ++i)
      estimate += Reinforce(graph, rule, x, random).gradient[node] / 100;
    std::vector<double> moved = logits;
    moved[node] += 1e-6;
    EXPECT_NEAR(estimate, (moment(moved, 1) - moment(logits, 1)) / 1e-6 / spread, 0.012);
  }
  EXPECT_THAT(Reinforce(graph, rule, x, random).best_set, ElementsAre(0, 1, 2));
}

TEST(SetProblemsTest, TheProgramFindsTheLargestSetAndTheGreedyRuleAMaximalOne) {
  ForRandomGraphs([](const AttributedGraph& graph, const SetRule& rule, KeyedRandom&) {
    int largest = 0;
    for (unsigned mask = 0; mask < 1U << graph.nodes(); ++mask) {
      if (Admits(graph, rule, Members(mask))) largest = std::max(largest, std::popcount(mask));
    }
    EXPECT_EQ(SolveProgram(LargestSetProgram(graph, rule.problem)).objective(), largest);
    const std::vector<int> greedy = GreedySet(graph, rule.problem);
    EXPECT_TRUE(Admits(graph, rule, greedy));
    for (int node = 0; node < graph.nodes(); ++node) {
      std::vector<int> more = greedy;
      more.push_back(node);
      EXPECT_TRUE(std::ranges::count(greedy, node) > 0 || !Admits(graph, rule, more));
    }
  });
}

TEST(SetProblemsTest, StructureByHand) {
  const AttributedGraph graph = WithStructureAsFeatures(
      {1, std::vector<double>(4, 1), {{{0, 1, 9}, {1, 2}, {0, 2}, {2, 3}}}});
  EXPECT_THAT(graph.features(2), ElementsAre(std::log1p(3), std::log1p(1), 1.0 / 3));
  EXPECT_THAT(graph.features(3), ElementsAre(std::log1p(1), 0, 0));
  EXPECT_EQ(graph.neighbours(0)[0].weight, 0);
}

}  // namespace
}  // namespace solvent
