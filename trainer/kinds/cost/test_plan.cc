#include "trainer/kinds/cost/test_plan.h"

#include <vector>

#include "common/status_macros.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/solving/solve_strategy.h"

namespace solvent {
namespace {

// Returns cases that the test is sure to ask about.
std::vector<Case> MainTestCases(const ProblemData& problem) {
  const Dataset& data = problem.data;
  const std::span<const TaskPtr> own = problem.tasks->own_tasks();
  if (!problem.carried.empty() || (own.empty() && !data.absent.empty())) return {};
  std::vector<Case> cases;
  cases.reserve(data.test.size());
  for (const int sample : data.test)
    cases.push_back({sample, own.empty() ? problem.tasks->base() : own[sample]});
  return cases;
}

}  // namespace

double TestCaseCount(const ProblemData& problem, const CostSettings& settings) {
  const TaskSource& tasks = *problem.tasks;
  const int beside_base =
      tasks.own_tasks().empty() ? tasks.TestTaskCount(settings.evaluation.test_tasks) : 1;
  return (1 + beside_base) * static_cast<double>(problem.data.test.size());
}

EvaluationSettings TestSettings(const ProblemData& problem, const CostSettings& settings,
                                const v1::SolveStrategy& strategy) {
  // Below about a second of solves for each predictor, the full table is worth its time.
  constexpr double kLeastWorkToScreen = 1e6;
  EvaluationSettings test = settings.evaluation;
  test.solves.starts_cold = true;
  // A chain of all the predictors holds one thread for long, which only many cases make up for.
  constexpr double kFewestCasesToChainAll = 500;
  const double cases = TestCaseCount(problem, settings);
  test.solves.chains_searches = strategy.work() >= kDearWork && cases >= kFewestCasesToChainAll;
  const double work = static_cast<double>(strategy.work()) * cases;
  if (settings.tests_every_baseline || !problem.carried.empty() ||
      !(strategy.relaxed() || RelaxingPays(strategy)) || work < kLeastWorkToScreen)
    return test;
  test.solves.chains_searches = true;
  ScoringSolves& screening = test.screening.emplace(test.solves);
  Relax(strategy, screening.optima);
  Relax(strategy, screening.decisions);
  return test;
}

TestOptima::TestOptima(const ProblemData& problem, const CostSettings& settings, JobSolves& job,
                       const std::stop_token& stop)
    : job_(job),
      lane_(job.lane(), "the test's optima", stop),
      solves_(lane_, job.caches()),
      optima_(problem, settings.evaluation.solves.optima, solves_) {
  lane_.set_spare(true);
  if (job.caches().shared != nullptr && settings.max_seconds == 0)
    optima_.Add(MainTestCases(problem));
}

absl::Status TestOptima::Complete() {
  lane_.set_spare(false);
  SOLVENT_RETURN_IF_ERROR(optima_.Await());
  AddCounts(solves_.counts(), job_.counts());
  return absl::OkStatus();
}

}  // namespace solvent
