#ifndef SOLVENT_TRAINER_TRAINING_WORKLOAD_H_
#define SOLVENT_TRAINER_TRAINING_WORKLOAD_H_

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/training/inputs.h"

namespace solvent {

// A job's spec, checked and with its defaults filled in, and its tasks and data. Copies share the
// tasks and data, so the candidates of a job differ in their specs alone.
struct Workload {
  Workload(v1::JobSpec spec, Inputs loaded)
      : spec(std::move(spec)),
        inputs(std::make_shared<const Inputs>(std::move(loaded))),
        family(inputs->family),
        data(inputs->data) {}

  const v1::CostPrediction& job() const { return spec.cost_prediction(); }
  const v1::TrainingSpec& training() const { return job().training(); }
  bool samples_tasks() const {
    return job().method() != v1::METHOD_MSE && job().method() != v1::METHOD_SPO;
  }

  v1::JobSpec spec;
  std::shared_ptr<const Inputs> inputs;
  const TaskFamily& family;
  const Dataset& data;
  // The tasks and data of `evaluation.larger_knapsack`, or null.
  std::shared_ptr<const Workload> larger;
  // Whether epochs are validated by their squared error, which takes no solver.
  bool solver_free = false;
};

// Loading a workload's own spec again gives the same workload.
absl::StatusOr<Workload> LoadWorkload(v1::JobSpec spec, const FileReader& files,
                                      const ResourceLimits& limits);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_WORKLOAD_H_
