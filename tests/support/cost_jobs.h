// Loads and runs cost jobs within a test.
#ifndef SOLVENT_TESTS_SUPPORT_COST_JOBS_H_
#define SOLVENT_TESTS_SUPPORT_COST_JOBS_H_

#include <string>

#include "tests/support/matchers.h"
#include "trainer/jobs/uploads.h"
#include "trainer/kinds/cost/run.h"
#include "trainer/models/stored_model.h"
#include "trainer/training/cost_learner.h"
#include "trainer/training/training_loop.h"

namespace solvent {

// Files must be given as text.
inline absl::StatusOr<CostJob> Load(const v1::JobSpec& spec, const ResourceLimits& limits = {}) {
  return LoadCostJob(spec, Uploads({}, limits), limits);
}

// `job` has the fields of a CostPrediction. Unless they name another, the recipe is the linear one.
inline absl::StatusOr<CostJob> Load(const std::string& job) {
  auto spec = Parse<v1::JobSpec>("cost_prediction {" + job + "}");
  if (spec.cost_prediction().recipe() == v1::RECIPE_UNSPECIFIED)
    spec.mutable_cost_prediction()->set_recipe(v1::RECIPE_LINEAR);
  return Load(spec);
}

inline v1::StoredModel InitialModel(const CostJob& job) {
  return InitialModel(job.settings.model, job.problem);
}

inline TaskPtr DrawTask(const CostJob& job, KeyedRandom random) {
  return *job.problem.tasks->ForScoring(0, random);
}

// Runs the training loop alone, with no probe before it and no test after it.
inline absl::StatusOr<TrainingOutcome> TrainAlone(const CostJob& job, JobSolves& solves,
                                                  const JobContext& context,
                                                  v1::StoredModel& model) {
  const CostTraining& training = job.settings.training;
  return Train(MakeCostLearner(job.problem, training, model, solves, context), training.loop,
               context, *MutableNetworkOf(model).mutable_parameters());
}

inline absl::StatusOr<FinishedJob> RunLocally(const CostJob& job, const JobContext& context,
                                              int threads = 2) {
  Metrics metrics;
  SOLVENT_ASSIGN_OR_RETURN(const auto pool,
                           SolverPool::Create({.local_threads = threads}, metrics));
  PoolLane lane(*pool, "test", context.stop);
  return RunCostJob(job, lane, context);
}

inline absl::StatusOr<FinishedJob> RunLocally(const CostJob& job, int threads = 2) {
  JobObserver silent;
  return RunLocally(job, {silent}, threads);
}

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_COST_JOBS_H_
