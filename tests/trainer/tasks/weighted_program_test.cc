#include "trainer/tasks/scenarios/weighted_program.h"

#include <array>
#include <cmath>
#include <vector>

#include "common/quadratic.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/tasks/recourse_program.h"
#include "trainer/tasks/scenarios/marginals.h"
#include "trainer/tasks/scenarios/scenario_program.h"

namespace solvent {
namespace {

using Field = Place::Field;
using testing::ElementsAre;

struct TwoStages {
  v1::Task task;
  Stages stages;
};

TwoStages WithEntries(v1::Milp milp, int commitments, const std::vector<Place>& places) {
  TwoStages made{.stages = OneStage(milp)};
  for (int j = commitments; j < VariableCount(milp); ++j) {
    made.stages.is_recourse[j] = true;
    made.stages.recourse.push_back(j);
  }
  for (const Place& place : places) {
    made.stages.places.emplace_back(place);
    if (place.row >= 0) made.stages.is_uncertain_row[place.row] = true;
  }
  v1::CostMap& map = *made.task.mutable_cost_map();
  map.set_cost_count(static_cast<int>(places.size()));
  for (int j = 0; j < VariableCount(milp); ++j) AppendRow({}, *map.mutable_multipliers());
  *made.task.mutable_milp() = std::move(milp);
  return made;
}

// Two commitments, and blocks of up to three recourse variables with bounds of every kind. Some
// have a second row or an integer, which no curve can stand for.
TwoStages RandomTwoStages(KeyedRandom& random, bool curved) {
  v1::Milp milp;
  milp.set_sense(random.Index(2) == 0 ? v1::SENSE_MINIMIZE : v1::SENSE_MAXIMIZE);
  milp.set_objective_constant(random.Index(9));
  const auto number = [&] { return (1 + random.Index(4)) * (random.Index(3) == 0 ? -1.0 : 1.0); };
  for (int j = 0; j < 2; ++j) AddVariable(-5, 10, random.Index(3) == 0, number(), milp);
  std::vector<Place> places;
  for (int block = 0; block < 2; ++block) {
    std::vector<Term> terms = {{0, number()}, {1, number()}};
    for (int count = 1 + random.Index(3); count > 0; --count) {
      const double lower = random.Index(8) == 0 ? -kInfinity : -random.Index(2);
      const double upper = random.Index(2) == 0 ? kInfinity : 1 + random.Index(9);
      const double cost = MinimizingSign(milp) * number();
      const bool integer = upper < kInfinity && lower > -kInfinity && random.Index(8) == 0;
      terms.push_back({AddVariable(lower, upper, integer, cost, milp), number()});
    }
    const int kind = random.Index(3);
    places.push_back(
        {std::array{Field::kRowLower, Field::kRowUpper, Field::kRowBoth}[kind], RowCount(milp)});
    AddConstraint(kind == 1 ? -kInfinity : 0, terms, kind == 0 ? kInfinity : 0, milp);
    if (random.Index(2) == 0) continue;
    places.push_back({Field::kRowUpper, RowCount(milp)});
    AddConstraint(-kInfinity, std::span(terms).last(random.Index(4) == 0 ? 2 : 1), 0, milp);
  }
  for (int j = 0; curved && j < VariableCount(milp); ++j) {
    if (random.Index(3) == 0) continue;
    AddProduct(j, j, MinimizingSign(milp) * (1 + random.Index(4)) / 4, milp);
    if (random.Index(10) > 0) continue;
    // The square of a difference joins two blocks, or a block and a commitment.
    const int other = random.Index(VariableCount(milp));
    for (const int k : {j, other}) AddProduct(k, k, MinimizingSign(milp), milp);
    AddProduct(j, other, -2 * MinimizingSign(milp), milp);
  }
  return WithEntries(std::move(milp), 2, places);
}

// The parameter is whether the objective has quadratic terms.
class TwoStagesTest : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(LinearAndQuadratic, TwoStagesTest, testing::Bool());

v1::SolveResult Solved(const Program& program, const v1::SolveOptions& options = {}) {
  v1::Milp milp = program.task->milp();
  milp.mutable_objective()->Assign(program.objective.begin(), program.objective.end());
  return SolveProgram(milp, options);
}

Program ProgramFor(const TwoStages& problem, const WeightedPlan& plan) {
  return WeightedProgram(problem.task, problem.stages, FindBlocks(problem.task, problem.stages),
                         plan);
}

TEST_P(TwoStagesTest, AWeightedProgramHasTheOptimumOfACopyForEachShareOfTheChance) {
  int optimal = 0;
  int with_curves = 0;
  ForSeeds(600, [&](KeyedRandom& random) {
    const TwoStages problem = RandomTwoStages(random, GetParam());
    const size_t width = problem.stages.places.size();
    WeightedPlan plan;
    for (const double shares : {1, 3, 2}) {
      WeightedScenario& one =
          plan.scenarios.emplace_back(std::vector<double>(), std::vector(width, shares / 6));
      while (one.costs.size() < width) one.costs.push_back(random.Index(12) - 2);
    }
    std::vector<Doubles> copies;
    for (const int s : {0, 1, 1, 1, 2, 2}) copies.emplace_back(plan.scenarios[s].costs);
    const v1::SolveResult expected = Solved(ScenarioProgram(problem.task, problem.stages, copies));
    const Program program = ProgramFor(problem, plan);
    const v1::SolveResult result = Solved(program);
    ASSERT_EQ(result.status(), expected.status());
    if (result.status() != v1::SOLVE_STATUS_OPTIMAL) return;
    const double tolerance = GetParam() ? 1e-6 * (1 + std::abs(expected.objective())) : 1e-6;
    EXPECT_NEAR(result.objective(), expected.objective(), tolerance);
    // The commitments come to that too, with the best recourse in each scenario.
    double mean = 0;
    for (const WeightedScenario& one : plan.scenarios) {
      const Program outcome = PredictedProgram(problem.task, problem.stages, one.costs);
      std::vector<double> point = {result.values(0), result.values(1)};
      point.resize(outcome.objective.size());
      const v1::SolveResult rest = Solved(RecourseProgram(outcome, problem.stages, point));
      ASSERT_EQ(rest.status(), v1::SOLVE_STATUS_OPTIMAL);
      std::ranges::copy(rest.values(), point.begin() + 2);
      mean += one.chances[0] * ObjectiveAt(outcome.task->milp(), outcome.objective, point);
    }
    EXPECT_NEAR(mean, expected.objective(), 10 * tolerance);
    ++optimal;
    with_curves += RowCount(program.task->milp()) == 2 ? 1 : 0;
  });
  EXPECT_GT(optimal, 150);
  EXPECT_GT(with_curves, 50);
}

// Each of two products costs 2 to order, and 10 if it is missing.
TwoStages TwoOrders() {
  v1::Milp milp;
  for (const double cost : {2, 2, 10, 10}) AddVariable(0, kInfinity, /*integer=*/false, cost, milp);
  AddDenseRow({0, {1, 0, 1, 0}, kInfinity}, milp);
  AddDenseRow({0, {0, 1, 0, 1}, kInfinity}, milp);
  return WithEntries(std::move(milp), 2, {{Field::kRowLower, 0}, {Field::kRowLower, 1}});
}

std::vector<double> OrdersFor(const WeightedPlan& plan, const TwoStages& problem = TwoOrders()) {
  const v1::SolveResult result = Solved(ProgramFor(problem, plan));
  return {std::round(1e6 * result.values(0)) / 1e6, std::round(1e6 * result.values(1)) / 1e6};
}

TEST(WeightedProgramTest, EachBlockHasItsOwnChances) {
  // A further unit pays while it is missed with a chance of over a fifth.
  EXPECT_THAT(OrdersFor({.scenarios = {{{5, 5}, {0.9, 0.7}}, {{9, 9}, {0.1, 0.3}}}}),
              ElementsAre(5, 9));
}

TEST(WeightedProgramTest, AnAimAtTheTailProvidesForTheRareCase) {
  WeightedPlan plan{.scenarios = {{{5, 5}, {0.9, 0.9}}, {{9, 5}, {0.1, 0.1}}}};
  EXPECT_THAT(OrdersFor(plan), ElementsAre(5, 5));
  // An order of x costs 2x + 10 for sure, and 10 (9 - x) more in the rare case. That case stays
  // within 36 from x = 8 on.
  plan.tail = {.share = 0.1, .weight = 1, .threshold = 36};
  EXPECT_THAT(OrdersFor(plan), ElementsAre(8, 5));
}

TEST(WeightedProgramTest, AGuardIsMetAsFarAsTheConstraintsAllow) {
  const WeightedPlan plan{.scenarios = {{{5, 5}, {1, 1}}}, .guards = {{{7, 30}, {2}}}};
  TwoStages problem = TwoOrders();
  EXPECT_THAT(OrdersFor(plan, problem), ElementsAre(7, 5));
  problem.task.mutable_milp()->set_variable_upper(0, 6);
  EXPECT_THAT(OrdersFor(plan, problem), ElementsAre(6, 5));
}

TEST_P(TwoStagesTest, MarginalsAreTheSlopesOfTheLeastLoss) {
  v1::SolveOptions options;
  options.set_relax(true);
  options.set_return_duals(true);
  int nonzero = 0;
  ForSeeds(300, [&](KeyedRandom& random) {
    TwoStages problem = RandomTwoStages(random, GetParam());
    problem.stages.places.emplace_back(Place{.field = Field::kVariableUpper, .variable = 2});
    problem.stages.places.emplace_back(
        Place{.field = Field::kCoefficient, .row = 0, .variable = 1});
    std::vector<double> costs(problem.stages.places.size());
    problem.task.mutable_cost_map()->set_cost_count(static_cast<int>(costs.size()));
    for (double& cost : costs) cost = random.Uniform(1, 6);
    const Program program = TrueProgram(problem.task, problem.stages, costs);
    const v1::SolveResult result = Solved(program, options);
    if (result.duals().empty()) return;
    const std::vector<double> marginals =
        Marginals(program, problem.stages, View(result.values()), View(result.duals()),
                  /*commitments_were_fixed=*/false);
    for (size_t k = 0; k < costs.size(); ++k) {
      constexpr double kStep = 1e-5;
      std::vector<double> raised = costs;
      raised[k] += kStep;
      const double rise =
          Solved(TrueProgram(problem.task, problem.stages, raised), options).objective() -
          result.objective();
      EXPECT_NEAR(marginals[k], MinimizingSign(problem.task.milp()) * rise / kStep,
                  1e-2 * (1 + std::abs(marginals[k])));
      nonzero += std::abs(marginals[k]) > 0.1 ? 1 : 0;
    }
  });
  EXPECT_GT(nonzero, 100);
}

}  // namespace
}  // namespace solvent
