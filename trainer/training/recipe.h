// What the methods and recipes stand for.
#ifndef SOLVENT_TRAINER_TRAINING_RECIPE_H_
#define SOLVENT_TRAINER_TRAINING_RECIPE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "trainer/training/workload.h"

namespace solvent {

// Fills in what the spec leaves open about the model, its training and its evaluation, and checks
// all of that. The workload's tasks and data are loaded.
absl::Status ApplyRecipe(const ResourceLimits& limits, Workload& workload);

// The share of the learning rates to use at a step, counted from 0.
double RateFactor(v1::Recipe recipe, std::int64_t step, std::int64_t steps);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_RECIPE_H_
