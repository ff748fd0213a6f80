#include "trainer/training/validator.h"

namespace solvent {

Validator::Validator(const Workload& workload, const Network& network, JobSolves& solves,
                     const JobContext& context)
    : workload_(workload),
      network_(network),
      solves_(solves),
      context_(context),
      optima_(workload, workload.job().evaluation().solves(), solves, context.stored_optima,
              /*remember=*/true) {}

absl::Status Validator::Begin(const v1::EpochReport& report, const DeviceVector& weights) {
  SOLVENT_RETURN_IF_ERROR(Poll(/*wait=*/true));
  while (cases_.size() < workload_.data.validation.size()) {
    const int sample = workload_.data.validation[cases_.size()];
    SOLVENT_ASSIGN_OR_RETURN(
        TaskPtr task, workload_.family.Draw(
                          KeyedRandom(workload_.spec.seed(), Purpose::kValidationTask, 0, sample)));
    cases_.push_back({sample, std::move(task)});
  }
  const Predictions predictions = network_.Predict(weights, workload_.data, cases_);
  SOLVENT_RETURN_IF_ERROR(CheckFinite(predictions));
  pending_.emplace(
      report, weights,
      Scoring(workload_, solves_, optima_, cases_, {&predictions, 1}, Urgency::kAhead));
  return absl::OkStatus();
}

absl::Status Validator::Poll(bool wait) {
  if (!pending_ || (!wait && !pending_->scoring.HasEnded())) return absl::OkStatus();
  MeanRegret regret;
  SOLVENT_RETURN_IF_ERROR(pending_->scoring.AddTo({&regret, 1}));
  if (const std::optional<double> mean = regret.mean())
    pending_->report.set_validation_regret(*mean);
  Publish(pending_->report);
  pending_.reset();
  return absl::OkStatus();
}

void Validator::Save(v1::Checkpoint& checkpoint) const {
  checkpoint.mutable_epochs()->Assign(reports_.begin(), reports_.end());
  if (!pending_) return;
  *checkpoint.mutable_validation()->mutable_report() = pending_->report;
  const std::vector<float> weights = pending_->weights.ToHost();
  checkpoint.mutable_validation()->mutable_weights()->mutable_values()->Assign(weights.begin(),
                                                                               weights.end());
}

absl::Status Validator::Restore(const v1::Checkpoint& checkpoint) {
  for (const v1::EpochReport& report : checkpoint.epochs()) Publish(report);
  if (!checkpoint.has_validation()) return absl::OkStatus();
  return Begin(checkpoint.validation().report(),
               DeviceVector(checkpoint.validation().weights().values(), context_.device));
}

void Validator::Publish(const v1::EpochReport& report) {
  reports_.push_back(report);
  context_.observer.OnEpoch(report);
}

}  // namespace solvent
