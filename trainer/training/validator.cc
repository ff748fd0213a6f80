#include "trainer/training/validator.h"

#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

double MeanSquaredError(const Dataset& data, std::span<const Case> cases,
                        const Predictions& predictions) {
  double squares = 0;
  double count = 0;
  for (int i = 0; i < cases.size(); ++i) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(cases[i].sample, k)) continue;
      const double error = predictions[i][k] - data.Costs(cases[i].sample)[k];
      squares += error * error;
      ++count;
    }
  }
  return squares / count;
}

double ScoreOf(const v1::EpochReport& report) {
  if (report.has_validation_loss()) return report.validation_loss();
  if (report.has_validation_decision_error()) return report.validation_decision_error();
  return report.has_validation_regret() ? report.validation_regret() : kInfinity;
}

}  // namespace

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
        TaskPtr task,
        workload_.family.ForScoring(
            sample, KeyedRandom(workload_.spec.seed(), Purpose::kValidationTask, 0, sample)));
    cases_.push_back({sample, std::move(task)});
  }
  const Predictions predictions = network_.Predict(weights, workload_.data, cases_);
  SOLVENT_RETURN_IF_ERROR(CheckFinite(predictions));
  Pending& pending = pending_.emplace(report, weights);
  if (!workload_.solver_free) {
    pending.scoring.emplace(workload_, solves_, optima_, cases_, std::span(&predictions, 1),
                            Urgency::kAhead);
  } else if (!cases_.empty()) {
    pending.report.set_validation_loss(MeanSquaredError(workload_.data, cases_, predictions));
  }
  return absl::OkStatus();
}

absl::Status Validator::Poll(bool wait) {
  if (!pending_) return absl::OkStatus();
  if (std::optional<Scoring>& scoring = pending_->scoring) {
    if (!wait && !scoring->HasEnded()) return absl::OkStatus();
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseRegret> regrets, scoring->Collect());
    MeanRegret all;
    for (const CaseRegret& regret : regrets) all.Add(regret);
    const std::optional<double> mean = all.mean();
    if (mean && workload_.data.holds_decisions) {
      pending_->report.set_validation_decision_error(*mean);
    } else if (mean) {
      pending_->report.set_validation_regret(*mean);
    }
  }
  Publish(pending_->report);
  if (best_epoch() == pending_->report.epoch()) best_weights_ = pending_->weights;
  pending_.reset();
  return absl::OkStatus();
}

bool Validator::OutOfPatience(int epochs_done) const {
  const int patience = workload_.training().patience();
  const int best = BestOf(epochs_done - 1);
  return patience > 0 && best > 0 && epochs_done - 1 - best >= patience;
}

void Validator::Save(v1::Checkpoint& checkpoint) const {
  checkpoint.mutable_epochs()->Assign(reports_.begin(), reports_.end());
  if (best_weights_) CopyTo(*best_weights_, *checkpoint.mutable_best_weights());
  if (!pending_) return;
  *checkpoint.mutable_validation()->mutable_report() = pending_->report;
  CopyTo(pending_->weights, *checkpoint.mutable_validation()->mutable_weights());
}

absl::Status Validator::Restore(const v1::Checkpoint& checkpoint) {
  for (const v1::EpochReport& report : checkpoint.epochs()) Publish(report);
  if (checkpoint.has_best_weights())
    best_weights_.emplace(checkpoint.best_weights().values(), context_.device);
  if (!checkpoint.has_validation()) return absl::OkStatus();
  return Begin(checkpoint.validation().report(),
               DeviceVector(checkpoint.validation().weights().values(), context_.device));
}

void Validator::Publish(const v1::EpochReport& report) {
  const int best = best_epoch();
  const bool improves = ScoreOf(report) < (best > 0 ? ScoreOf(reports_[best - 1]) : kInfinity);
  best_so_far_.push_back(improves ? report.epoch() : best);
  reports_.push_back(report);
  context_.observer.OnEpoch(report);
}

}  // namespace solvent
