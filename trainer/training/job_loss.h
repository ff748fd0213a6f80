#ifndef SOLVENT_TRAINER_TRAINING_JOB_LOSS_H_
#define SOLVENT_TRAINER_TRAINING_JOB_LOSS_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/losses/loss.h"
#include "trainer/training/workload.h"

namespace solvent {

// The loss that the job names or implies, checked against its options and its data.
absl::StatusOr<std::unique_ptr<Loss>> LossOf(const Workload& workload);

// The name of that loss.
std::string_view LossName(const Workload& workload);

// About how many solves that loss asks for in one pass over one sample. LossOf has accepted it.
double SolvesPerSample(const Workload& workload);

// What the losses' options are relative to: each cost's mean magnitude in the training data.
std::vector<double> CostScales(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_JOB_LOSS_H_
