// What the auto recipe tries.
#ifndef SOLVENT_TRAINER_TRAINING_CANDIDATE_PLANS_H_
#define SOLVENT_TRAINER_TRAINING_CANDIDATE_PLANS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "trainer/training/workload.h"

namespace solvent {

// A model that needs no solver, and that fine-tuning may start from.
struct Plan {
  enum class Fit : std::uint8_t {
    kLeastSquares,
    kRegression,
    // The job's `initial_model`, as it is.
    kEarlier,
    // Random weights, where the data has no costs to fit.
    kNone,
  };

  std::string name;
  Fit fit;
  v1::NetworkSpec network;
  // Whether a regression sees the task.
  bool conditioned = false;
};

// Simplest first, which settles ties. Never empty.
std::vector<Plan> StartingPlans(const Workload& workload);

// The best start of each kind of head is fine-tuned at each of these rates.
std::vector<double> FineTuningRates(const Workload& workload);
// Zero where the job asks for regression alone.
int FineTuningCount(const Workload& workload);

// A plan as a job of its own, with the data as it is.
Workload RegressionWorkload(const Workload& workload, const Plan& plan);
Workload FineTuningWorkload(const Workload& workload, const v1::NetworkSpec& network, double rate);

// On how many tasks each validation sample is scored, to choose among the candidates.
int SelectionRounds(const Workload& workload);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_CANDIDATE_PLANS_H_
