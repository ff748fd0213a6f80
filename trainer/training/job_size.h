// How much a job holds and does, told from its spec.
#ifndef SOLVENT_TRAINER_TRAINING_JOB_SIZE_H_
#define SOLVENT_TRAINER_TRAINING_JOB_SIZE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "solvent/v1/job.pb.h"
#include "trainer/training/workload.h"

namespace solvent {

// Refuses a job whose network or working memory passes the limits.
absl::Status CheckSize(const ResourceLimits& limits, const Workload& workload);

// The most samples whose solves the loop can have in the pool at once.
std::int64_t SamplesInFlight(const Workload& workload);

// The loss's solves and the validation's.
double SolvesInEpoch(const Workload& workload);

// What a job does if nothing but a race among its candidates stops it early.
struct ExpectedWork {
  // Those that the strategy may put on the relaxation.
  double training_solves = 0;
  // The exact ones that choose the strategy, and among the candidates.
  double choice_solves = 0;
  double test_solves = 0;
  // Gradient steps, over all its candidates.
  double steps = 0;
};
ExpectedWork ExpectedWorkOf(const Workload& workload, const v1::SolveStrategy& strategy);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_JOB_SIZE_H_
