// How a job spends its solves. Every choice follows from counted work and none from the clock, so
// that it is the same on any machine.
#ifndef SOLVENT_TRAINER_TRAINING_SOLVE_STRATEGY_H_
#define SOLVENT_TRAINER_TRAINING_SOLVE_STRATEGY_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "solvent/v1/job.pb.h"
#include "trainer/models/network.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/training/workload.h"

namespace solvent {

inline constexpr size_t kProbedCases = 8;

// What the first solves of a job showed.
struct Probe {
  v1::SolveStrategy strategy;
  // The mean time of an exact solve, and of one in training. They enter no choice.
  double exact_seconds = 0;
  double training_seconds = 0;
};

// Up to `count` cases, spread evenly over the training samples.
absl::StatusOr<std::vector<Case>> SpreadCases(const Workload& workload, size_t count);

// Solves a few true optima and, if those are dear, their relaxations. Solves that are not back by
// the deadline count as very dear. `on_delay` hears of a lower bound on their mean seconds, now and
// then while they take long.
absl::StatusOr<Probe> ProbeSolves(const Workload& workload, PoolLane& lane, absl::Time deadline,
                                  absl::FunctionRef<absl::Status(double)> on_delay);

// The job, with the tier that its solves start at.
Workload WithFirstTiers(Workload workload, const v1::SolveStrategy& strategy);
// The job, with all of its solves on the relaxation.
Workload OnRelaxation(Workload workload, const v1::SolveStrategy& strategy);

// How fine-tuning candidates are thinned out. They are compared after `first_epoch`, and again each
// time that the epoch has doubled; the worse half is dropped.
struct Race {
  int first_epoch = 0;
  int finalists = 0;
  // Whether a candidate also stops once doubling its epochs has gained little.
  bool needs_gains = false;
};
// Nothing where solves are cheap, and every candidate runs to its end.
std::optional<Race> RaceOf(const v1::SolveStrategy& strategy);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_SOLVE_STRATEGY_H_
