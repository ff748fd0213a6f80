#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/files/programs/model_file.h"
#include "trainer/models/carry/learned_curves.h"
#include "trainer/tasks/carry/drivers.h"
#include "trainer/tasks/carry/open_program.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

absl::StatusOr<std::vector<CarriedAmount>> Pair(const v1::Milp& milp, const std::string& variable,
                                                const std::string& entry) {
  v1::ModelFiles files;
  files.add_carry()->set_variable(variable);
  files.mutable_carry(0)->set_entry(entry);
  return FindCarried(milp, files.carry());
}

Program AsItIs(const v1::Milp& milp) {
  v1::Task task;
  *task.mutable_milp() = milp;
  return {Share(task), {milp.objective().begin(), milp.objective().end()}};
}

v1::SolveResult SolveOpen(OpenProgram open) {
  const Program program = std::move(open).Close();
  v1::Milp milp = program.task->milp();
  milp.mutable_objective()->Assign(program.objective.begin(), program.objective.end());
  v1::SolveOptions options;
  options.set_return_duals(true);
  return SolveProgram(milp, options);
}

TEST(CarryTest, StarsPairNamesWhateverTheirOrderAndSpelling) {
  const v1::Milp milp = *ReadModelFile("m.lp",
                                       "max\n next(b_1) + next(a_1)\nst\n"
                                       " c_u_stock(a_1)_: next(a_1) <= 1\n"
                                       " c_u_stock(b_1)_: next(b_1) <= 2\n"
                                       " c_u_spare(a_1)_: next(a_1) <= 3\nend");
  EXPECT_THAT(StateOf(*Pair(milp, "next[*]", "rhs:stock[*]"), milp), ElementsAre(2, 1));
  EXPECT_THAT(Pair(milp, "next[*]", "rhs:spare[*]"), IsRefused("pairs with 'next(b_1)'"));
  EXPECT_THAT(Pair(milp, "next[a*]", "rhs:stock[*]"), IsRefused("pairs with"));
  EXPECT_THAT(Pair(milp, "next[*]", "upper:next[*]"), IsRefused("is infinite"));
}

// A day sells up to 5 at 3 each, and what it keeps costs 1. From 7 units, two days sell 5 and 2 for
// 21 - 2 = 19, and a further unit is kept once and sold, for 3 - 1 = 2.
TEST(CarryTest, EveryKindOfEntryLinksThePeriods) {
  const std::string start = "max\n 3 sold - kept\nst\n demand: sold <= 5\n";
  for (const auto& [rest, entry] :
       {std::pair("stock: sold + kept = 9\nend", "rhs:stock"),
        std::pair("stock: sold + kept <= 9\nend", "rhs:stock"),
        std::pair("sold + kept - had = 0\nbounds\n had <= 9\nend", "upper:had")}) {
    const v1::Milp milp = *ReadModelFile("m.lp", start + rest);
    const std::vector<CarriedAmount> carried = *Pair(milp, "kept", entry);
    OpenProgram open = OpenProgram::OfState(milp, carried, {{7}});
    const int relay = open.AddRelay();
    open.AddPeriod(AsItIs(milp));
    open.AddPeriod(AsItIs(milp));
    const v1::SolveResult result = SolveOpen(std::move(open));
    EXPECT_NEAR(result.objective(), 19, 1e-9) << rest;
    EXPECT_NEAR(result.duals(relay), 2, 1e-9) << rest;
  }
}

TEST(CarryTest, AValueIsBoughtUntilAUnitIsWorthLessThanItCostsInEitherSense) {
  const ValueCurve curve{.knots = {0, 10, 20, 30}, .worths = {9, 5, 3}};
  for (const auto& [objective, bought] :
       {std::pair("min\n 4 order", 20), std::pair("max\n -4 order", 20),
        std::pair("min\n 1 order", 30), std::pair("max\n -10 order", 0)}) {
    const v1::Milp milp =
        *ReadModelFile("m.lp", std::string(objective) + "\nst\n stock: order >= 0\nend");
    const std::vector<CarriedAmount> carried = *Pair(milp, "order", "rhs:stock");
    OpenProgram open = OpenProgram::OfDecision(AsItIs(milp), carried, nullptr, 1);
    open.AddValues({&curve, 1});
    EXPECT_NEAR(SolveOpen(std::move(open)).values(0), bought, 1e-9) << objective;
  }
  EXPECT_EQ(curve.WorthAt(20), 3);
  EXPECT_EQ(curve.WorthAt(30), 0);
}

TEST(CarryTest, AStockIsDrivenByItsOwnDemandAndNotByThoseThatShareItsTruck) {
  const v1::Milp milp = *ReadModelFile("m.lp",
                                       "max\n sold_a + sold_b\nst\n truck: next_a + next_b <= 9\n"
                                       " stock_a: sold_a + left_a = 1\n demand_a: sold_a <= 1\n"
                                       " stock_b: sold_b + left_b = 1\n demand_b: sold_b <= 1\n"
                                       " next_a - left_a >= 0\n next_b - left_b >= 0\nend");
  v1::Task task;
  *task.mutable_milp() = milp;
  task.mutable_cost_map()->set_cost_count(2);
  const std::vector<std::string> entries = {"rhs:demand_b", "rhs:demand_a"};
  const Stages stages = *FindStages(milp, entries, {});
  EXPECT_THAT(DriversOf(*Pair(milp, "next_*", "rhs:stock_*"), task, &stages),
              ElementsAre(ElementsAre(1), ElementsAre(0)));
}

TEST(CarryTest, WorthsThatRiseArePooledByTheirLengths) {
  EXPECT_THAT(NeverRising({{5, 1, 4, 0}}, {{1, 2, 1, 1}}), ElementsAre(5, 2, 2, 0));
  EXPECT_THAT(NeverRising({{1, 2, 3}}, {{1, 1, 1}}), ElementsAre(2, 2, 2));
}

// The optimum is convex in each side, so no change of one can do better than its dual says.
TEST(CarryTest, DualsBoundWhatAChangeOfASideDoes) {
  int checked = 0;
  ForSeeds(60, [&](KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/false);
    v1::SolveOptions options;
    options.set_relax(true);
    options.set_return_duals(true);
    const v1::SolveResult before = SolveProgram(milp, options);
    if (before.status() != v1::SOLVE_STATUS_OPTIMAL || RowCount(milp) == 0) return;
    ASSERT_EQ(before.duals_size(), RowCount(milp));
    const int row = random.Index(RowCount(milp));
    const double step = random.Uniform(-0.5, 0.5);
    milp.set_row_lower(row, milp.row_lower(row) + step);
    milp.set_row_upper(row, milp.row_upper(row) + step);
    const v1::SolveResult after = SolveProgram(milp, options);
    if (after.status() != v1::SOLVE_STATUS_OPTIMAL) return;
    checked += before.duals(row) != 0 ? 1 : 0;
    const double beyond = after.objective() - before.objective() - step * before.duals(row);
    EXPECT_GE(MinimizingSign(milp) * beyond, -1e-6);
  });
  EXPECT_GT(checked, 5);
}

}  // namespace
}  // namespace solvent
