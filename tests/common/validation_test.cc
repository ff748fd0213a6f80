#include "common/validation.h"

#include <cmath>
#include <functional>

#include "common/cost_map.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

TEST(ValidationTest, EachSpoiledFieldOfAProgramIsNamed) {
  const std::vector<std::pair<std::function<void(v1::Milp&)>, std::string>> cases = {
      {[](v1::Milp& m) { m.Clear(); }, "no variables"},
      {[](v1::Milp& m) { m.add_variable_upper(1); }, "variable_upper has 4 elements; expected 3"},
      {[](v1::Milp& m) { m.clear_integer(); }, "integer has 0 elements"},
      {[](v1::Milp& m) { m.set_variable_lower(1, kInfinity); }, "variable_lower[1] is inf"},
      {[](v1::Milp& m) { m.set_objective_constant(NAN); }, "objective_constant is nan"},
      {[](v1::Milp& m) { m.mutable_matrix()->set_row_starts(1, 9); },
       "row_starts runs from 0 to 9"},
      {[](v1::Milp& m) { m.mutable_matrix()->set_columns(0, -1); }, "names column -1"},
      {[](v1::Milp& m) { m.mutable_matrix()->add_values(1); }, "values has 4 elements"},
      {[](v1::Milp& m) { m.add_variable_names("a"); }, "variable_names has 1 elements"},
      {[](v1::Milp& m) { m.MergeFrom(Parse<v1::Milp>("variable_names: ['a', 'b', 'a']")); },
       "two variables are named 'a'"},
  };
  EXPECT_THAT(ValidateMilp(TinyKnapsack()), IsOk());
  for (const auto& [spoil, words] : cases) {
    v1::Milp milp = TinyKnapsack();
    spoil(milp);
    EXPECT_THAT(ValidateMilp(milp), IsRefused(words));
  }
}

TEST(ValidationTest, OptionsAndCostMaps) {
  EXPECT_THAT(ValidateSolveOptions(Parse<v1::SolveOptions>("relative_gap: 1")),
              IsRefused("0.01 for 1%"));
  EXPECT_THAT(ValidateSolveOptions(Parse<v1::SolveOptions>("node_limit: -1")),
              IsRefused("node_limit is -1"));
  EXPECT_THAT(ValidateSolveOptions(Parse<v1::SolveOptions>("time_limit_seconds: nan")),
              IsRefused("time_limit"));
  v1::Task task = TaskOf(TinyKnapsack());
  EXPECT_THAT(ValidateTask(task), IsOk());
  task.mutable_cost_map()->set_cost_count(2);
  EXPECT_THAT(ValidateTask(task), IsRefused("multipliers: row[2] names column 2"));
}

TEST(FeasibilityTest, ChecksRowsBoundsAndIntegrality) {
  EXPECT_TRUE(IsFeasible(TinyKnapsack(), {{0, 1, 1}}, false));
  EXPECT_FALSE(IsFeasible(TinyKnapsack(), {{1, 0, 1}}, false));
  EXPECT_FALSE(IsFeasible(TinyKnapsack(), {{0, 0, 2}}, false));
  EXPECT_FALSE(IsFeasible(TinyKnapsack(), {{1, 0.5, 0}}, false));
  EXPECT_TRUE(IsFeasible(TinyKnapsack(), {{1, 0.5, 0}}, true));
  EXPECT_FALSE(IsFeasible(TinyKnapsack(), {{0, NAN, 0}}, true));
}

TEST(CostMapTest, KnownPartsMultipliersAndTheFloor) {
  // The objective is (1 + 2 a, 5, 3 a - b).
  const auto task = Parse<v1::Task>(R"pb(
    milp { objective: [ 1, 5, 0 ] }
    cost_map {
      cost_count: 2
      floor: 0
      multipliers {
        row_starts: [ 0, 1, 1, 3 ]
        columns: [ 0, 0, 1 ]
        values: [ 2, 3, -1 ]
      }
    })pb");
  EXPECT_THAT(ObjectiveFor(task, {{-1, 4}}), ElementsAre(-1, 5, -7));
  EXPECT_THAT(DecisionObjectiveFor(task, {{-1, 4}}), ElementsAre(1, 5, -4));
  EXPECT_THAT(PullBack(task, {{1, 10, 100}}), ElementsAre(302, -100));
}

}  // namespace
}  // namespace solvent
