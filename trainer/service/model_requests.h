// What the calls Predict and Evaluate have in common.
#ifndef SOLVENT_TRAINER_SERVICE_MODEL_REQUESTS_H_
#define SOLVENT_TRAINER_SERVICE_MODEL_REQUESTS_H_

#include <string>

#include "trainer/kinds/cost/new_samples.h"
#include "trainer/service/model_cache.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// New samples, and a stored model that is fitted to their costs.
struct ModelAndSamples {
  ModelCache::Model model;
  ProblemData problem;
  // Whether the request has any task but the model's own base task.
  bool has_new_tasks = false;
};

// Under `skip_incomplete`, this solves to find the infeasible samples, and leaves them out.
absl::StatusOr<ModelAndSamples> LoadModelAndSamples(const TrainerResources& resources,
                                                    ModelCache& models,
                                                    const v1::ModelSource& source,
                                                    const v1::NewSamples& samples, SampleUse use,
                                                    Abandoned abandoned);

// Applies a request's changes to the options that a model was tested with, and checks the result.
absl::Status ApplyOverrides(const v1::SolveOverrides& overrides, v1::SolveOptions& options);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_MODEL_REQUESTS_H_
