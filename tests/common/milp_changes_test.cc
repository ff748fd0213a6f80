#include "common/milp_changes.h"

#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/spoil.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

TEST(MilpChangesTest, PositionsCountThroughTheNumbersInTheStatedOrder) {
  v1::Milp after = TinyKnapsack();
  after.set_variable_lower(0, -0.0);
  after.set_variable_upper(1, 2);
  after.set_objective(2, 3);
  after.set_row_lower(0, 4);
  after.set_row_upper(0, 5);
  after.mutable_matrix()->set_values(2, 6);
  v1::MilpChanges changes;
  ASSERT_TRUE(FindChanges(TinyKnapsack(), after, changes));
  EXPECT_THAT(changes.positions(), ElementsAre(0, 4, 8, 9, 10, 13));
  EXPECT_THAT(changes.values(), ElementsAre(0, 2, 3, 4, 5, 6));
}

TEST(MilpChangesTest, AnyDifferenceIsEitherCarriedExactlyOrRefused) {
  int carried = 0;
  int refused = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    KeyedRandom random(seed, Purpose::kTestTask);
    v1::Milp before = RandomMilp(random, /*bounded_integers=*/true);
    v1::Milp after = before;
    SpoilOneField(after, random);
    v1::MilpChanges changes;
    if (!FindChanges(before, after, changes)) {
      ++refused;
      continue;
    }
    carried += changes.positions().empty() ? 0 : 1;
    ASSERT_TRUE(ApplyChanges(changes, before)) << seed;
    before.mutable_matrix();
    after.mutable_matrix();
    ASSERT_EQ(before.SerializeAsString(), after.SerializeAsString()) << seed;
  }
  EXPECT_GT(carried, 100);
  EXPECT_GT(refused, 100);
}

TEST(MilpChangesTest, AProgramThatMostlyDiffersIsBetterSentWhole) {
  v1::Milp after = TinyKnapsack();
  for (auto* numbers : {after.mutable_variable_lower(), after.mutable_variable_upper(),
                        after.mutable_objective()}) {
    for (double& number : *numbers) ++number;
  }
  v1::MilpChanges changes;
  EXPECT_FALSE(FindChanges(TinyKnapsack(), after, changes));
}

}  // namespace
}  // namespace solvent
