// The losses on tasks with quadratic terms, against numerical derivatives of their values.
#include <cmath>
#include <deque>

#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/losses/loss.h"

namespace solvent {
namespace {

using Vector = std::vector<double>;

class Sample {
 public:
  // Each variable has a cost, and is curved.
  explicit Sample(KeyedRandom& random) {
    v1::Milp milp = RandomMilp(random, /*bounded_integers=*/false);
    std::ranges::fill(*milp.mutable_integer(), false);
    AddRandomSquares(random, milp);
    for (int j = 0; j < VariableCount(milp); ++j) {
      AddProduct(j, j, MinimizingSign(milp) / 2, milp);
      truth.push_back(random.Normal(0, 3));
      predicted.push_back(random.Normal(truth.back(), 2));
    }
    task = TaskOf(milp);
  }

  v1::SolveResult Solve(Doubles objective) const {
    v1::Milp milp = task.milp();
    milp.mutable_objective()->Assign(objective.begin(), objective.end());
    return SolveProgram(milp);
  }
  v1::SolveResult SolveFor(Doubles costs) const { return Solve(ObjectiveFor(task, costs)); }
  double LossOf(Doubles costs, const v1::SolveResult& point) const {
    return MinimizingSign(task.milp()) *
           ObjectiveAt(task.milp(), ObjectiveFor(task, costs), View(point.values()));
  }

  LossOutput Evaluate(std::string_view name, const Vector& costs) const {
    const std::unique_ptr<Loss> loss = *MakeLoss(name);
    std::deque<v1::SolveResult> results = {SolveFor(truth)};
    const Vector scales(truth.size(), 1);
    LossRun run = loss->Start({.task = task,
                               .predicted_costs = costs,
                               .true_costs = truth,
                               .true_solution = View(results.front().values()),
                               .cost_scales = scales,
                               .random = {0, Purpose::kLoss}});
    while (!run.done()) {
      SolutionList points;
      if (run.question().wants_solution_pool) {
        points = {View(results.front().values()),
                  View(results.emplace_back(SolveFor(predicted)).values())};
      } else {
        for (const Vector& objective : run.question().objectives)
          points.push_back(View(results.emplace_back(Solve(objective)).values()));
      }
      run.Answer(points);
    }
    return run.TakeOutput();
  }

  v1::Task task;
  Vector truth;
  Vector predicted;
};

class QuadraticLossTest : public testing::TestWithParam<std::string_view> {};

// The perturbed optimizer's gradient is only right on average.
INSTANTIATE_TEST_SUITE_P(Table, QuadraticLossTest,
                         testing::Values("exact-regret", "spo-plus", "perturbed-fenchel-young",
                                         "nce", "contrastive-map", "rank-pairwise",
                                         "rank-listwise"));

TEST_P(QuadraticLossTest, TheGradientIsThatOfTheValue) {
  int nonzero = 0;
  ForSeeds(25, [&](KeyedRandom& random) {
    const Sample sample(random);
    if (sample.SolveFor(sample.truth).values().empty()) return;
    const Vector gradient = sample.Evaluate(GetParam(), sample.predicted).gradient;
    for (size_t k = 0; k < gradient.size(); ++k) {
      constexpr double kStep = 1e-3;
      const auto moved = [&](double step) {
        Vector costs = sample.predicted;
        costs[k] += step;
        return sample.Evaluate(GetParam(), costs).value;
      };
      EXPECT_NEAR(gradient[k], (moved(kStep) - moved(-kStep)) / (2 * kStep), 1e-3);
      nonzero += std::abs(gradient[k]) > 0.02 ? 1 : 0;
    }
  });
  EXPECT_GT(nonzero, 5);
}

TEST(QuadraticLossesTest, ValuesCountTheQuadraticTerms) {
  ForSeeds(60, [](KeyedRandom& random) {
    const Sample sample(random);
    const v1::SolveResult best = sample.SolveFor(sample.truth);
    if (best.values().empty()) return;
    const v1::SolveResult decision = sample.SolveFor(sample.predicted);
    const double regret = sample.LossOf(sample.truth, decision) - sample.LossOf(sample.truth, best);
    const double lead =
        sample.LossOf(sample.predicted, best) - sample.LossOf(sample.predicted, decision);
    const auto value = [&](std::string_view name) {
      return sample.Evaluate(name, sample.predicted).value;
    };
    EXPECT_NEAR(value("exact-regret"), regret, 1e-7);
    EXPECT_GE(value("spo-plus"), regret - 1e-7);
    EXPECT_NEAR(sample.Evaluate("spo-plus", sample.truth).value, 0, 1e-7);
    EXPECT_NEAR(value("nce"), lead / 2, 1e-7);
    EXPECT_NEAR(value("contrastive-map"), lead + regret, 1e-7);
  });
}

TEST(QuadraticLossesTest, ALossWithNoRightFormIsRefusedByName) {
  KeyedRandom random(0, Purpose::kTestTask);
  v1::Task task = Sample(random).task;
  const auto check = [&](std::string_view name, bool relax = false) {
    return CheckLossSuits((*MakeLoss(name))->definition(), task, relax);
  };
  EXPECT_THAT(check("exact-regret"), IsOk());
  EXPECT_THAT(check("blackbox"), IsRefused("the loss blackbox is for linear objectives"));
  task.mutable_milp()->set_integer(0, true);
  EXPECT_THAT(check("exact-regret"), IsRefused("integer variables"));
  EXPECT_THAT(check("exact-regret", /*relax=*/true), IsOk());
  task.mutable_milp()->clear_quadratic();
  EXPECT_THAT(check("exact-regret", /*relax=*/true), IsRefused("not strictly convex"));
  EXPECT_THAT(check("blackbox"), IsOk());
}

}  // namespace
}  // namespace solvent
