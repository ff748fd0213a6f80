#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "common/files.h"
#include "gmock/gmock.h"
#include "solver_worker/engines/engines.h"
#include "tests/support/large_number_families.h"
#include "tests/support/programs.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

using ::testing::HasSubstr;

// The optima are whole numbers, and a wrong answer misses by at least one.
constexpr double kTolerance = 1e-4;

class LargeNumberFamilyTest : public testing::TestWithParam<int> {
 protected:
  static KnownProgram Draw(KeyedRandom& random) {
    return LargeNumberFamilies()[GetParam()].make(random, std::pow(10, 4 + random.Index(6)));
  }

  // A solve may fail if it names a row, but only one in a hundred may.
  void ExpectRightOnEveryEngine(const KnownProgram& program) {
    for (const v1::Engine engine : kEngines) {
      SCOPED_TRACE(v1::Engine_Name(engine));
      const v1::SolveResult result = SolveProgram(program.milp, WithEngine(engine));
      ++solves_;
      if (result.status() == v1::SOLVE_STATUS_FAILED) {
        ++failures_;
        EXPECT_THAT(result.detail(), HasSubstr("in row "));
        continue;
      }
      ASSERT_EQ(result.status(), program.answer.status) << v1::Tier_Name(result.tier());
      if (result.status() != v1::SOLVE_STATUS_OPTIMAL) continue;
      ASSERT_NEAR(result.objective(), program.answer.objective, kTolerance)
          << v1::Tier_Name(result.tier());
      ASSERT_TRUE(IsFeasible(program.milp, View(result.values()), /*relax=*/false));
    }
  }

  void TearDown() override {
    RecordProperty("solves", solves_);
    RecordProperty("failed_solves", failures_);
    EXPECT_LE(100 * failures_, solves_);
  }

 private:
  int solves_ = 0;
  int failures_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Families, LargeNumberFamilyTest,
                         testing::Range<int>(0, std::ssize(LargeNumberFamilies())),
                         [](const auto& info) {
                           return std::string(LargeNumberFamilies()[info.param].name);
                         });

TEST_P(LargeNumberFamilyTest, EveryEngineIsRight) {
  ForSeeds(14, [&](KeyedRandom& random) { ExpectRightOnEveryEngine(Draw(random)); });
}

// A large program is not proved merely because that is quick, so this tests the rule by which CBC
// and HiGHS are trusted.
TEST_P(LargeNumberFamilyTest, EveryEngineIsRightWithinALargeProgram) {
  ForSeeds(6, [&](KeyedRandom& random) {
    KnownProgram program = Draw(random);
    for (int pair = 0; pair < 110; ++pair) {
      const int first = AddVariable(0, 1, false, 1, program.milp);
      const int second = AddVariable(0, 1, false, 2, program.milp);
      AddConstraint(1, {{{first, 1}, {second, 1}}}, kInfinity, program.milp);
      program.answer.objective += 1;
    }
    ExpectRightOnEveryEngine(program);
  });
}

// No tightening and no exact search comes first here, as on a program that is too hard for them.
TEST_P(LargeNumberFamilyTest, CbcAndHighsAreRightWithinTheirResolution) {
  struct Engine {
    Verdict (*solve)(Search&);
    double resolution;
    double fineness;
    double largest_integer;
  };
  for (const Engine& engine :
       {Engine{SolveWithFullCbc, kCbcResolution, kCbcFineness, kLargestIntegerForCbc},
        Engine{SolveWithHighs, kHighsResolution, kInfinity, kLargestIntegerForHighs}}) {
    SCOPED_TRACE(engine.resolution);
    int claims = 0;
    ForSeeds(12, [&](KeyedRandom& random) {
      // Each draw is made smaller until the engine is trusted with it.
      for (int exponent = 4 + random.Index(6); exponent >= 2; --exponent) {
        const KnownProgram known =
            LargeNumberFamilies()[GetParam()].make(random, std::pow(10, exponent));
        const PreparedMilp program(known.milp, /*relax=*/false);
        if (program.infeasible || program.strain.spread > engine.resolution ||
            HasFineRow(program, engine.fineness) ||
            program.strain.largest_integer > engine.largest_integer) {
          continue;
        }
        const std::atomic<bool> cancelled = false;
        Limits limits({}, cancelled);
        Search search(program, View(known.milp.objective()), {}, limits);
        if (engine.solve(search) != Verdict::kProven) return;
        ++claims;
        ASSERT_EQ(search.has_incumbent(), known.answer.status == v1::SOLVE_STATUS_OPTIMAL)
            << exponent;
        if (!search.has_incumbent()) return;
        ASSERT_NEAR(Dot(View(known.milp.objective()), search.incumbent()), known.answer.objective,
                    kTolerance)
            << exponent;
        return;
      }
    });
    EXPECT_GT(claims, 0);
  }
}

// HiGHS alone calls a point optimal that is worse by 6.
TEST(LargeNumbersTest, FreeIntegersInTheThousandsAreProvedToo) {
  KeyedRandom random(1244, Purpose::kTestTask);
  const double large = std::pow(10, 4 + random.Index(6));
  const KnownProgram program =
      std::ranges::find(LargeNumberFamilies(), "DistantFreeIntegers", &LargeNumberFamily::name)
          ->make(random, large);
  EXPECT_EQ(SolveProgram(program.milp, WithEngine(v1::ENGINE_HIGHS)).objective(), -20691);
}

TEST(LargeNumbersTest, ModelsThatStockSolversGetWrong) {
  const Path folder = "fixtures/faults/large-numbers";
  const std::string expected = *ReadFile(folder / "expected.csv");
  int models = 0;
  for (const std::string_view line : absl::StrSplit(expected, '\n', absl::SkipWhitespace())) {
    const std::vector<std::string> row = absl::StrSplit(line, ',');
    if (row[0] == "file") continue;
    SCOPED_TRACE(row[0]);
    const v1::Milp milp = *ReadModelFile(row[0], *ReadFile(folder / row[0]));
    for (const v1::Engine engine : kEngines) {
      const v1::SolveResult result = SolveProgram(milp, WithEngine(engine));
      EXPECT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << v1::Engine_Name(engine);
      EXPECT_NEAR(result.objective(), std::stod(row[1]), kTolerance) << v1::Engine_Name(engine);
    }
    ++models;
  }
  EXPECT_EQ(models, 20);
}

}  // namespace
}  // namespace solvent
