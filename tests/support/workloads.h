#ifndef SOLVENT_TESTS_SUPPORT_WORKLOADS_H_
#define SOLVENT_TESTS_SUPPORT_WORKLOADS_H_

#include <string>

#include "tests/support/matchers.h"
#include "trainer/jobs/uploads.h"
#include "trainer/training/cost_prediction.h"

namespace solvent {

// Files must be given as text.
inline absl::StatusOr<Workload> Load(const v1::JobSpec& spec, const ResourceLimits& limits = {}) {
  return LoadWorkload(spec, Uploads({}, limits), limits);
}

// From the fields of a CostPrediction. Unless they name another, the recipe is the linear one.
inline absl::StatusOr<Workload> Load(const std::string& job) {
  auto spec = Parse<v1::JobSpec>("cost_prediction {" + job + "}");
  if (spec.cost_prediction().recipe() == v1::RECIPE_UNSPECIFIED)
    spec.mutable_cost_prediction()->set_recipe(v1::RECIPE_LINEAR);
  return Load(spec);
}

inline absl::StatusOr<TrainedModel> RunLocally(const Workload& workload, const JobContext& context,
                                               int threads = 2) {
  Metrics metrics;
  SOLVENT_ASSIGN_OR_RETURN(const auto pool,
                           SolverPool::Create({.local_threads = threads}, metrics));
  PoolLane lane(*pool, "test", context.stop);
  return RunCostPrediction(workload, lane, context);
}

inline absl::StatusOr<TrainedModel> RunLocally(const Workload& workload, int threads = 2) {
  JobObserver silent;
  return RunLocally(workload, {silent}, threads);
}

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_WORKLOADS_H_
