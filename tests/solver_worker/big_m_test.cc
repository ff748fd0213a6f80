#include <atomic>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "common/files.h"
#include "gmock/gmock.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/presolve/tightening.h"
#include "tests/support/big_m_families.h"
#include "tests/support/programs.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

double Tolerance(double optimum) { return 1e-6 + 1e-9 * std::abs(optimum); }

void ExpectOptimumOnEveryEngine(const v1::Milp& milp, double optimum) {
  for (const v1::Engine engine : kEngines) {
    const v1::SolveResult result = SolveProgram(milp, WithEngine(engine));
    ASSERT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << v1::Engine_Name(engine);
    ASSERT_NEAR(result.objective(), optimum, Tolerance(optimum)) << v1::Engine_Name(engine);
  }
}

class BigMFamilyTest : public testing::TestWithParam<int> {
 protected:
  static BigMProgram Draw(KeyedRandom& random) {
    const double big_m = std::pow(10, 4 + random.Index(6));
    return kBigMFamilies[GetParam()].make(random, big_m, /*whole=*/random.Index(2) == 0);
  }
};

INSTANTIATE_TEST_SUITE_P(Families, BigMFamilyTest, testing::Range<int>(0, kBigMFamilies.size()),
                         [](const auto& info) {
                           return std::string(kBigMFamilies[info.param].name);
                         });

TEST_P(BigMFamilyTest, EveryEngineFindsTheOptimum) {
  ForSeeds(50, [](KeyedRandom& random) {
    const BigMProgram program = Draw(random);
    ExpectOptimumOnEveryEngine(program.milp, program.optimum);
  });
}

// Tightening leaves this engine little to do in the test above.
TEST_P(BigMFamilyTest, TheExactSearchNeedsNoTightening) {
  ForSeeds(50, [](KeyedRandom& random) {
    const BigMProgram program = Draw(random);
    const PreparedMilp prepared(program.milp, /*relax=*/false);
    const std::atomic<bool> cancelled = false;
    Limits limits({}, cancelled);
    Search search(prepared, View(program.milp.objective()), {}, limits);
    ASSERT_EQ(SolveExactly(search, INT64_MAX, /*until_first_point=*/false), Verdict::kProven);
    EXPECT_NEAR(Dot(View(program.milp.objective()), search.incumbent()), program.optimum,
                Tolerance(program.optimum));
  });
}

TEST(BigMTest, ModelsThatStockSolversGetWrong) {
  const Path folder = "fixtures/faults/solver";
  const std::string expected = *ReadFile(folder / "expected.csv");
  int models = 0;
  for (const std::string_view line : absl::StrSplit(expected, '\n', absl::SkipWhitespace())) {
    const std::pair<std::string, std::string> row = absl::StrSplit(line, ',');
    if (row.first == "file") continue;
    SCOPED_TRACE(row.first);
    ExpectOptimumOnEveryEngine(*ReadModelFile(row.first, *ReadFile(folder / row.first)),
                               std::stod(row.second));
    ++models;
  }
  EXPECT_EQ(models, 7);
}

TEST(BigMTest, APointThatLeansOnTheTolerancesIsWorkedOutAgain) {
  KeyedRandom random(1127, Purpose::kTestTask);
  const double big_m = std::pow(10, 4 + random.Index(6));
  const BigMProgram program = kBigMFamilies[3].make(random, big_m, /*whole=*/random.Index(2) == 0);
  ExpectOptimumOnEveryEngine(program.milp, program.optimum);
}

TEST(BigMTest, ARowDividedByItsBigMIsOneToo) {
  v1::Milp milp;
  AddVariable(0, 1, true, 10, milp);
  AddVariable(0, kInfinity, false, 1, milp);
  AddDenseRow({-kInfinity, {-1, 1e-8}, 0}, milp);
  AddDenseRow({3, {0, 1}, kInfinity}, milp);
  ExpectOptimumOnEveryEngine(milp, 13);
}

TEST(BigMTest, TheCheckDoesNotLetABigMWidenARow) {
  v1::Milp milp;
  AddVariable(0, kInfinity, false, 0, milp);
  AddVariable(0, 1, true, 0, milp);
  AddDenseRow({-kInfinity, {1, 1e9}, 1e9 + 5}, milp);
  EXPECT_TRUE(IsFeasible(milp, {{5, 1}}, /*relax=*/false));
  EXPECT_FALSE(IsFeasible(milp, {{5.001, 1}}, /*relax=*/false));
}

// Nothing bounds what is shipped, since it is free, and there are too many sites to enumerate.
v1::Milp CoverWithFreeShipping(double big_m) {
  constexpr int kSites = 50;
  KeyedRandom random(3, Purpose::kTestTask);
  v1::Milp milp;
  for (int site = 0; site < kSites; ++site) {
    const int ship = AddVariable(0, kInfinity, false, 0, milp);
    const int open = AddVariable(0, 1, true, 10 + random.Index(5), milp);
    AddConstraint(-kInfinity, {{{ship, 1}, {open, -big_m}}}, 0, milp);
    milp.add_row_names(absl::StrCat("link", site));
  }
  for (int customer = 0; customer < 2 * kSites; ++customer) {
    DenseRow row{1, std::vector<double>(VariableCount(milp)), kInfinity};
    for (int k = 0; k < 4; ++k) row.coefficients[2 * static_cast<size_t>(random.Index(kSites))] = 1;
    AddDenseRow(row, milp);
    milp.add_row_names(absl::StrCat("serve", customer));
  }
  return milp;
}

TEST(BigMTest, QuantitiesThatNothingNeedsMoreOfBoundTheirBigM) {
  ExpectOptimumOnEveryEngine(CoverWithFreeShipping(1e9),
                             SolveWithHighs(CoverWithFreeShipping(1)).objective);
}

TEST(BigMTest, AProgramThatNoEngineCanProveFailsWithItsRow) {
  v1::Milp milp = CoverWithFreeShipping(1e12);
  // Each site now has to ship exactly what a free variable says, which hides that less would do.
  for (int ship = 0, count = VariableCount(milp); ship < count; ship += 2) {
    const int copy = AddVariable(0, kInfinity, false, 0, milp);
    AddConstraint(0, {{{ship, 1}, {copy, -1}}}, 0, milp);
    milp.add_row_names(absl::StrCat("copy", ship));
  }
  const v1::SolveResult result = SolveProgram(milp);
  EXPECT_EQ(result.status(), v1::SOLVE_STATUS_FAILED);
  EXPECT_THAT(result.detail(), HasSubstr("in row link"));
}

TEST(TighteningTest, ABigMShrinksToWhatTheRowsAndTheCostAllow) {
  // x <= 1e9 y and x + w <= 40, under the cost 2 x + 5 y - w.
  v1::Milp milp;
  AddVariable(0, kInfinity, true, 2, milp);
  AddVariable(0, 1, true, 5, milp);
  AddVariable(0, 6, false, -1, milp);
  AddDenseRow({-kInfinity, {1, -1e9}, 0}, milp);
  AddDenseRow({-kInfinity, {1, 0, 1}, 40}, milp);
  const PreparedMilp program(milp, /*relax=*/false);
  EXPECT_EQ(program.strain.spread, 1e9);
  const v1::Milp by_rows = Tighten(program, View(milp.objective()), kInfinity);
  EXPECT_THAT(by_rows.matrix().values(), ElementsAre(1, -40, 1, 1));
  // With a cost of at most 10, and the margin of 1, 2 x <= 17. The second row can no longer bind.
  const v1::Milp by_cost = Tighten(program, View(milp.objective()), 10);
  EXPECT_THAT(by_cost.matrix().values(), ElementsAre(1, -8));
}

TEST(TighteningTest, TheOptimumOfRandomProgramsStays) {
  ForSeeds(1000, [](KeyedRandom& random) {
    const v1::Milp milp = RandomMilp(random, /*bounded_integers=*/true);
    const PreparedMilp program(milp, /*relax=*/false);
    if (program.infeasible) return;
    std::vector<double> cost(milp.objective().begin(), milp.objective().end());
    for (double& value : cost) value *= MinimizingSign(milp);
    const Reference expected = Enumerate(milp);
    const bool feasible = expected.status == v1::SOLVE_STATUS_OPTIMAL;
    v1::Milp tightened =
        Tighten(program, cost, feasible ? MinimizingSign(milp) * expected.objective : kInfinity);
    tightened.set_sense(milp.sense());
    *tightened.mutable_objective() = milp.objective();
    const Reference found = Enumerate(tightened);
    ASSERT_EQ(found.status, expected.status) << milp.ShortDebugString();
    ASSERT_NEAR(found.objective, expected.objective, 1e-9) << milp.ShortDebugString();
  });
}

}  // namespace
}  // namespace solvent
