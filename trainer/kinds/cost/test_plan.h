// How a job spends the solves of its test.
#ifndef SOLVENT_TRAINER_KINDS_COST_TEST_PLAN_H_
#define SOLVENT_TRAINER_KINDS_COST_TEST_PLAN_H_

#include <stop_token>

#include "trainer/kinds/cost/settings.h"
#include "trainer/solving/optima_ahead.h"

namespace solvent {

// The test samples, times the tasks that each is scored on.
double TestCaseCount(const ProblemData& problem, const CostSettings& settings);

// Returns how a job is tested, given what its first solves showed.
EvaluationSettings TestSettings(const ProblemData& problem, const CostSettings& settings,
                                const v1::SolveStrategy& strategy);

// Solves the test's true optima, which need no model, on threads that would otherwise be idle while
// the job trains. It does nothing unless the job shares its optima and has no time limit.
class TestOptima {
 public:
  // All the arguments must outlive this.
  TestOptima(const ProblemData& problem, const CostSettings& settings, JobSolves& job,
             const std::stop_token& stop);

  // How many have been solved so far.
  std::int64_t solved() { return lane_.solves_done(); }

  // Waits for the rest, and adds them all to the job's counts.
  absl::Status Complete();

 private:
  JobSolves& job_;
  PoolLane lane_;
  JobSolves solves_;
  OptimaAhead optima_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_TEST_PLAN_H_
