// How a job spends its solves. Every choice follows from counted work and none from the clock, so
// that it is the same on any machine.
#ifndef SOLVENT_TRAINER_SOLVING_SOLVE_STRATEGY_H_
#define SOLVENT_TRAINER_SOLVING_SOLVE_STRATEGY_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "solvent/v1/job.pb.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

inline constexpr size_t kProbedCases = 8;
// These two are in the units of SolveResult.work. From the first, solves take most of a job's time.
// From the second, one epoch of one candidate takes as long as the whole test.
inline constexpr std::int64_t kDearWork = 2'000;
inline constexpr std::int64_t kVeryDearWork = 30'000;
// What solves count as if they outlast their deadline.
inline constexpr std::int64_t kUnfinishedWork = INT32_MAX;

struct ProbeSettings {
  std::uint64_t seed = 0;
  // The options of the test's true optima, and those of the solves in training.
  v1::SolveOptions exact;
  v1::SolveOptions training;
  // Whether the job fine-tunes candidates, among which it could save solves.
  bool has_candidates = false;
};

// What the first solves of a job showed.
struct Probe {
  v1::SolveStrategy strategy;
  // The mean time of an exact solve, and of one in training. They are for estimates alone.
  double exact_seconds = 0;
  double training_seconds = 0;
  // How many solves it goes by.
  std::int64_t solves = 0;
};

// Returns up to `count` cases, spread evenly over the training samples.
absl::StatusOr<std::vector<Case>> SpreadCases(const ProblemData& problem, std::uint64_t seed,
                                              size_t count);

// Solves a few true optima and, if those are expensive, their relaxations. Solves that are not back
// by the deadline count as very expensive. While they take long, `on_delay` is told now and then of
// a lower bound on their mean seconds. Data without costs gives nothing to probe.
absl::StatusOr<Probe> ProbeSolves(const ProblemData& problem, const ProbeSettings& settings,
                                  PoolLane& lane, absl::Time deadline,
                                  absl::FunctionRef<absl::Status(double)> on_delay);

// Makes solves start at the tier that the strategy chose, if they use the engine that it probed and
// the user chose no tier.
void SetFirstTier(const v1::SolveStrategy& strategy, v1::Engine probed, v1::SolveOptions& options);
// Puts solves on the relaxation, from the tier that the strategy chose for that.
void Relax(const v1::SolveStrategy& strategy, v1::SolveOptions& options);

// The relaxation only stands in for the task, so it has to be several times cheaper.
inline bool RelaxingPays(const v1::SolveStrategy& strategy) {
  return strategy.relaxed_work() > 0 && 3 * strategy.relaxed_work() <= strategy.work();
}

// The counted work of one of the solves that training makes.
inline std::int64_t TrainingWork(const v1::SolveStrategy& strategy) {
  return strategy.relaxed() ? strategy.relaxed_work() : strategy.work();
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_SOLVE_STRATEGY_H_
