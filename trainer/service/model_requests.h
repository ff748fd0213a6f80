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

// The samples with a feature outside its training range.
struct Outliers {
  int count = 0;
  int far_count = 0;
  // This describes the first far one or, if there is none, the first.
  std::string example;
  // The samples with a lag that is far out of range, and the first of them.
  int far_lag_count = 0;
  std::string far_lag;
};

Outliers FindOutliers(const v1::StoredModel& model, const Dataset& data);
// Adds a note on the outliers among the data's test samples, if there are any.
void NoteOutliers(const Outliers& outliers, const Dataset& data, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_MODEL_REQUESTS_H_
