#include "trainer/training/validator.h"

#include <algorithm>

#include "common/status_macros.h"
#include "trainer/training/checkpoint.h"

namespace solvent {

absl::Status Validator::Begin(const v1::EpochReport& report, const DeviceVector& weights) {
  SOLVENT_RETURN_IF_ERROR(Poll(/*wait=*/true));
  SOLVENT_RETURN_IF_ERROR(learner_.StartValidation(report.epoch(), weights));
  pending_.emplace(report, weights);
  return absl::OkStatus();
}

absl::Status Validator::Poll(bool wait) {
  if (!pending_ || (!wait && !learner_.ValidationHasEnded())) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(learner_.FinishValidation(pending_->report));
  Publish(pending_->report);
  if (best_epoch() == pending_->report.epoch()) best_weights_ = pending_->weights;
  pending_.reset();
  return absl::OkStatus();
}

ValidationScore Validator::BestScore(int epochs) const {
  const int best = BestOf(std::min(epochs, static_cast<int>(reports_.size())));
  return best > 0 ? learner_.ScoreOf(reports_[best - 1]) : ValidationScore{.failures = INT64_MAX};
}

bool Validator::OutOfPatience(int epochs_done) const {
  const int patience = settings_.patience;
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
  if (checkpoint.has_best_weights())
    best_weights_.emplace(checkpoint.best_weights().values(), context_.device);
  for (const v1::EpochReport& report : checkpoint.epochs()) Publish(report);
  if (best_epoch() == 0) best_weights_.reset();
  if (!checkpoint.has_validation()) return absl::OkStatus();
  return Begin(checkpoint.validation().report(),
               DeviceVector(checkpoint.validation().weights().values(), context_.device));
}

void Validator::Publish(const v1::EpochReport& report) {
  const int best = best_epoch();
  const ValidationScore score = learner_.ScoreOf(report);
  const ValidationScore to_beat = BestScore(report.epoch() - 1);
  const bool improves = score.regret < kInfinity && (best == 0 || score < to_beat);
  best_so_far_.push_back(improves ? report.epoch() : best);
  reports_.push_back(report);
  context_.observer.OnEpoch(report);
}

}  // namespace solvent
