#include "trainer/training/workload.h"

#include "trainer/training/recipe.h"

namespace solvent {
namespace {

absl::Status LoadLargerTest(const FileReader& files, const ResourceLimits& limits,
                            Workload& workload) {
  if (!workload.job().synthetic().features_per_cost() ||
      workload.job().network().heads() != v1::HEADS_SHARED) {
    return BadInput("it needs synthetic.features_per_cost and a shared head");
  }
  v1::JobSpec spec = workload.spec;
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  *job.mutable_knapsack() = workload.job().evaluation().larger_knapsack();
  job.clear_initial_model();
  job.mutable_synthetic()->set_train_samples(1);
  job.mutable_synthetic()->set_validation_samples(0);
  SOLVENT_ASSIGN_OR_RETURN(Inputs inputs, LoadInputs(spec, files, limits));
  inputs.data.train.clear();
  workload.larger = std::make_shared<const Workload>(std::move(spec), std::move(inputs));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Workload> LoadWorkload(v1::JobSpec spec, const FileReader& files,
                                      const ResourceLimits& limits) {
  if (!spec.has_cost_prediction())
    return BadInput(
        "the job has no kind: give cost_prediction, value_prediction or set_prediction");
  SOLVENT_ASSIGN_OR_RETURN(Inputs inputs, LoadInputs(spec, files, limits));
  Workload workload(std::move(spec), std::move(inputs));
  SOLVENT_RETURN_IF_ERROR(ApplyRecipe(limits, workload));
  if (workload.job().evaluation().has_larger_knapsack()) {
    SOLVENT_RETURN_IF_ERROR(
        Within("evaluation: larger_knapsack", LoadLargerTest(files, limits, workload)));
  }
  return workload;
}

}  // namespace solvent
