#include "trainer/training/job_loss.h"

namespace solvent {

absl::StatusOr<std::unique_ptr<Loss>> LossOf(const Workload& workload) {
  return MakeLoss(LossName(workload));
}

std::string_view LossName(const Workload& workload) {
  const v1::CostPrediction& job = workload.job();
  if (!job.loss().empty()) return job.loss();
  return job.method() == v1::METHOD_MSE ? kMseLoss : kSpoPlusLoss;
}

double SolvesPerSample(const Workload& workload) {
  return (*LossOf(workload))->NeedsSolves() ? 1 : 0;
}

}  // namespace solvent
