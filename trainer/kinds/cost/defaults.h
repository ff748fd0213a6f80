// What the methods and recipes stand for.
#ifndef SOLVENT_TRAINER_KINDS_COST_DEFAULTS_H_
#define SOLVENT_TRAINER_KINDS_COST_DEFAULTS_H_

#include "absl/status/status.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// Whether a job runs the auto recipe's stages. `earlier` is the model that it starts from, or null.
bool FitsForecasters(const v1::CostPrediction& job, const v1::StoredModel* earlier);

// Whether a method trains on all the problem's tasks, and not on the base task alone.
inline bool SamplesTasks(v1::Method method) {
  return method != v1::METHOD_MSE && method != v1::METHOD_SPO;
}

// Returns the loss that a job names or implies.
std::string_view LossNameOf(const v1::CostPrediction& job, const ProblemData& problem);

// Fills in what a job leaves open about the model, its training and its evaluation, and checks all
// of that. `earlier` is the model that it starts from, or null.
absl::Status ApplyDefaults(const ProblemData& problem, const v1::StoredModel* earlier,
                           v1::CostPrediction& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_DEFAULTS_H_
