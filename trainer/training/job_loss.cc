#include "trainer/training/job_loss.h"

#include <cmath>

#include "absl/strings/str_join.h"
#include "trainer/losses/vectors.h"
#include "trainer/training/recorded_decisions.h"
#include "trainer/training/training_tasks.h"

namespace solvent {
namespace {

absl::Status CheckLearnsFromDecisions(const LossDefinition& loss) {
  if (loss.learns_from_decisions) return absl::OkStatus();
  std::vector<std::string_view> able;
  for (const LossDefinition& other : AllLosses()) {
    if (other.learns_from_decisions) able.push_back(other.name);
  }
  return BadInput("the loss ", loss.name, " needs true costs, but the data holds decisions; use ",
                  absl::StrJoin(able, " or "));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Loss>> LossOf(const Workload& workload) {
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<Loss> loss,
                           MakeLoss(LossName(workload), workload.job().loss_options()));
  if (!workload.data.holds_decisions) return loss;
  SOLVENT_RETURN_IF_ERROR(CheckLearnsFromDecisions(loss->definition()));
  SOLVENT_RETURN_IF_ERROR(CheckRecordedDecisions(workload));
  return loss;
}

std::string_view LossName(const Workload& workload) {
  const v1::CostPrediction& job = workload.job();
  if (!job.loss().empty()) return job.loss();
  if (job.method() == v1::METHOD_MSE) return kMseLoss;
  return workload.data.holds_decisions ? kPerturbedFenchelYoungLoss : kSpoPlusLoss;
}

double SolvesPerSample(const Workload& workload) {
  return (*MakeLoss(LossName(workload), workload.job().loss_options()))
      ->Solves(TrainingTaskChanges(workload));
}

std::vector<double> CostScales(const Dataset& data) {
  std::vector<double> scales(data.cost_count());
  std::vector<double> counts(data.cost_count());
  for (const int sample : data.train) {
    for (int k = 0; k < scales.size() && !data.holds_decisions; ++k) {
      scales[k] += std::abs(data.Costs(sample)[k]);
      counts[k] += data.Has(sample, k) ? 1 : 0;
    }
  }
  const double common = MeanOf(scales) > 0 ? MeanOf(scales) / MeanOf(counts) : 1;
  for (int k = 0; k < scales.size(); ++k)
    scales[k] = scales[k] > 0 ? scales[k] / counts[k] : common;
  return scales;
}

}  // namespace solvent
