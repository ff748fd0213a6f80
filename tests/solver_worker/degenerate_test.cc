// Programs full of ties, on which the simplex method can cycle. The sizes lie on both sides of each
// threshold: a tableau of 20,000 entries, and 200 rows for Clp's simplest pricing.
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "common/files.h"
#include "gtest/gtest.h"
#include "tests/support/programs.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

// Entries of 2, so that the routine for network flows leaves it to the simplex method.
v1::Milp Assignment(KeyedRandom& random, int rows) {
  const int people = rows / 2;
  v1::Milp milp;
  std::vector<std::vector<Term>> sides(2 * static_cast<size_t>(people));
  for (int person = 0; person < people; ++person) {
    for (int k = 0; k < 4; ++k) {
      const int j = AddVariable(0, 1, true, random.Index(2), milp);
      sides[person].push_back({j, 2});
      sides[people + (person + k * k) % people].push_back({j, 2});
    }
  }
  for (const std::vector<Term>& terms : sides) AddConstraint(2, terms, 2, milp);
  return milp;
}

// Jobs start once each on one of three machines, whose prices are the same.
v1::Milp Scheduling(KeyedRandom& random, int rows) {
  constexpr int kJobs = 8;
  const int slots = (rows - kJobs) / 3;
  std::vector<double> prices(slots);
  for (double& price : prices) price = random.Index(5) - 2;
  v1::Milp milp;
  std::vector<std::vector<Term>> loads(3 * static_cast<size_t>(slots));
  for (int job = 0; job < kJobs; ++job) {
    const int length = 1 + random.Index(slots / 4);
    const int first = random.Index(slots / 2);
    const double load = 500 + random.Index(2500);
    std::vector<Term> once;
    for (int machine = 0; machine < 3; ++machine) {
      for (int start = first; start <= first + slots / 4; ++start) {
        double cost = 0;
        for (int t = start; t < start + length; ++t) cost += prices[t];
        once.push_back({AddVariable(0, 1, true, cost, milp), 1});
        for (int t = start; t < start + length; ++t)
          loads[machine * slots + t].push_back({once.back().column, load});
      }
    }
    AddConstraint(1, once, 1, milp);
  }
  for (const std::vector<Term>& terms : loads) AddConstraint(-kInfinity, terms, 6000, milp);
  return milp;
}

// Each element has a set of its own, and shares cheaper ones with its neighbours.
v1::Milp SetPartitioning(KeyedRandom& random, int rows) {
  v1::Milp milp;
  std::vector<std::vector<Term>> elements(rows);
  for (int first = 0; first < rows; ++first) {
    for (int set = 0; set < 3; ++set) {
      const int j = AddVariable(0, 1, true, 1, milp);
      for (int k = 0, at = first; k <= set && at < rows; ++k, at += 1 + random.Index(2))
        elements[at].push_back({j, 1});
    }
  }
  for (const std::vector<Term>& terms : elements) AddConstraint(1, terms, 1, milp);
  return milp;
}

void ExpectEveryEngineEndsAt(double optimum, const v1::Milp& milp, bool relax) {
  for (const v1::Engine engine : kEngines) {
    v1::SolveOptions options = WithEngine(engine);
    options.set_relax(relax);
    const v1::SolveResult result = SolveProgram(milp, options);
    ASSERT_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << v1::Engine_Name(engine);
    EXPECT_NEAR(result.objective(), optimum, 1e-6 + 1e-9 * std::abs(optimum))
        << v1::Engine_Name(engine);
  }
}

struct DegenerateFamily {
  const char* name;
  v1::Milp (*make)(KeyedRandom&, int rows);
};

void PrintTo(const DegenerateFamily& family, std::ostream* out) { *out << family.name; }

class DegenerateTest : public testing::TestWithParam<DegenerateFamily> {};

INSTANTIATE_TEST_SUITE_P(Families, DegenerateTest,
                         testing::Values(DegenerateFamily{"Assignment", Assignment},
                                         DegenerateFamily{"Scheduling", Scheduling},
                                         DegenerateFamily{"SetPartitioning", SetPartitioning}),
                         testing::PrintToStringParamName());

TEST_P(DegenerateTest, EverySolveEndsAtTheOptimum) {
  for (const int rows : {44, 110, 200, 206}) {
    SCOPED_TRACE(rows);
    ForSeeds(2, [&](KeyedRandom& random) {
      const v1::Milp milp = GetParam().make(random, rows);
      for (const bool relax : {false, true})
        ExpectEveryEngineEndsAt(SolveWithHighs(milp, relax).objective, milp, relax);
    });
  }
}

TEST(CyclingTest, SchedulesOnWhichDantzigPricingCycles) {
  const char* data = std::getenv("SOLVENT_DATA_DIR");
  if (data == nullptr) GTEST_SKIP() << "SOLVENT_DATA_DIR is not set";
  for (const std::string name : {"cycles.mps", "cycles-integer.mps"}) {
    const v1::Milp milp = *ReadModelFile(name, *ReadFile(Path(data) / "real/scheduling" / name));
    ExpectEveryEngineEndsAt(-4700597.614, milp, /*relax=*/false);
  }
}

TEST(CyclingTest, AProgramThatOutlastsTheSimplexBudgetIsPassedOn) {
  KeyedRandom random(0, Purpose::kTestTask);
  const v1::Milp milp = SetPartitioning(random, 3000);
  v1::SolveOptions options;
  options.set_relax(true);
  const v1::SolveResult result = SolveProgram(milp, options);
  EXPECT_EQ(result.tier(), v1::TIER_HIGHS);
  EXPECT_NEAR(result.objective(), SolveWithHighs(milp, /*relax=*/true).objective, 1e-6);
}

}  // namespace
}  // namespace solvent
