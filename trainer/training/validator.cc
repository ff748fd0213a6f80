#include "trainer/training/validator.h"

#include <algorithm>

#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

ValidationScore ScoreOf(const v1::EpochReport& report) {
  ValidationScore score{.failures = report.validation_failed_decisions()};
  if (report.has_validation_loss()) score.regret = report.validation_loss();
  if (report.has_validation_decision_error()) score.regret = report.validation_decision_error();
  if (report.has_validation_absolute_regret()) score.regret = report.validation_absolute_regret();
  return score;
}

}  // namespace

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

Validator::Validator(const Workload& workload, const Network& network, JobSolves& solves,
                     const JobContext& context)
    : workload_(workload),
      network_(network),
      solves_(solves),
      context_(context),
      optima_(workload, workload.job().evaluation().solves(), solves, context,
              /*remember=*/true) {}

absl::StatusOr<Predictions> Validator::Predict(const DeviceVector& weights) {
  while (cases_.size() < workload_.data.validation.size()) {
    const int sample = workload_.data.validation[cases_.size()];
    SOLVENT_ASSIGN_OR_RETURN(
        TaskPtr task,
        workload_.family.ForScoring(
            sample, KeyedRandom(workload_.spec.seed(), Purpose::kValidationTask, 0, sample)));
    cases_.push_back({sample, std::move(task)});
  }
  Predictions predictions = network_.Predict(weights, workload_.data, cases_);
  SOLVENT_RETURN_IF_ERROR(CheckFinite(predictions));
  return predictions;
}

absl::Status Validator::Record(Scoring& scoring, v1::EpochReport& report) const {
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseRegret> regrets, scoring.Collect());
  MeanRegret all;
  for (const CaseRegret& regret : regrets) all.Add(regret);
  report.set_validation_failed_decisions(static_cast<int>(all.failures()));
  const std::optional<double> relative = all.mean();
  if (workload_.data.holds_decisions) {
    if (relative) report.set_validation_decision_error(*relative);
    return absl::OkStatus();
  }
  if (relative) report.set_validation_regret(*relative);
  if (all.decided() > 0) report.set_validation_absolute_regret(all.mean_shortfall());
  return absl::OkStatus();
}

absl::Status Validator::Begin(const v1::EpochReport& report, const DeviceVector& weights) {
  SOLVENT_RETURN_IF_ERROR(Poll(/*wait=*/true));
  SOLVENT_ASSIGN_OR_RETURN(const Predictions predictions, Predict(weights));
  Pending& pending = pending_.emplace(report, weights);
  if (!workload_.solver_free) {
    std::vector<WarmStarts::Start> starts;
    starts.reserve(cases_.size());
    for (const Case& one : cases_) starts.push_back(starts_.Find(one.sample, report.epoch()));
    pending.scoring.emplace(workload_, solves_, optima_, cases_, std::span(&predictions, 1),
                            Urgency::kAhead, starts);
  } else if (!cases_.empty()) {
    pending.report.set_validation_loss(MeanSquaredError(workload_.data, cases_, predictions));
  }
  return absl::OkStatus();
}

absl::Status Validator::Poll(bool wait) {
  if (!pending_) return absl::OkStatus();
  if (std::optional<Scoring>& scoring = pending_->scoring) {
    if (!wait && !scoring->HasEnded()) return absl::OkStatus();
    SOLVENT_RETURN_IF_ERROR(Record(*scoring, pending_->report));
    for (size_t i = 0; i < cases_.size(); ++i) {
      const v1::SolveResult& decision = scoring->Decision(i);
      if (decision.basis().empty()) continue;
      starts_.Add(cases_[i].sample, pending_->report.epoch(), decision,
                  HasIntegers(cases_[i].task->milp(), workload_.job().evaluation().decisions()));
    }
  }
  Publish(pending_->report);
  if (best_epoch() == pending_->report.epoch()) best_weights_ = pending_->weights;
  pending_.reset();
  return absl::OkStatus();
}

ValidationScore Validator::BestScore(int epochs) const {
  const int best = BestOf(std::min(epochs, static_cast<int>(reports_.size())));
  return best > 0 ? ScoreOf(reports_[best - 1]) : ValidationScore{.failures = INT64_MAX};
}

bool Validator::OutOfPatience(int epochs_done) const {
  const int patience = workload_.training().patience();
  const int best = BestOf(epochs_done - 1);
  return patience > 0 && best > 0 && epochs_done - 1 - best >= patience;
}

void Validator::Save(v1::Checkpoint& checkpoint) const {
  checkpoint.mutable_epochs()->Assign(reports_.begin(), reports_.end());
  if (best_weights_) CopyTo(*best_weights_, *checkpoint.mutable_best_weights());
  starts_.Save(*checkpoint.mutable_validation_starts());
  if (!pending_) return;
  *checkpoint.mutable_validation()->mutable_report() = pending_->report;
  CopyTo(pending_->weights, *checkpoint.mutable_validation()->mutable_weights());
}

// The first release scored epochs by relative regret alone, which cannot be compared with later
// scores. The best of those epochs is the only one whose weights were kept, so it is scored again.
absl::Status Validator::RescoreBest(std::vector<v1::EpochReport>& reports) {
  if (!best_weights_ || std::ranges::none_of(reports, &v1::EpochReport::has_validation_regret) ||
      std::ranges::any_of(reports, &v1::EpochReport::has_validation_absolute_regret)) {
    return absl::OkStatus();
  }
  const auto best = std::ranges::min_element(reports, {}, [](const v1::EpochReport& report) {
    return report.has_validation_regret() ? report.validation_regret() : kInfinity;
  });
  SOLVENT_ASSIGN_OR_RETURN(const Predictions predictions, Predict(*best_weights_));
  Scoring scoring(workload_, solves_, optima_, cases_, std::span(&predictions, 1), Urgency::kNow);
  return Record(scoring, *best);
}

absl::Status Validator::Restore(const v1::Checkpoint& checkpoint) {
  starts_.Restore(checkpoint.validation_starts());
  if (checkpoint.has_best_weights())
    best_weights_.emplace(checkpoint.best_weights().values(), context_.device);
  std::vector<v1::EpochReport> reports(checkpoint.epochs().begin(), checkpoint.epochs().end());
  SOLVENT_RETURN_IF_ERROR(RescoreBest(reports));
  for (const v1::EpochReport& report : reports) Publish(report);
  if (best_epoch() == 0) best_weights_.reset();
  if (!checkpoint.has_validation()) return absl::OkStatus();
  return Begin(checkpoint.validation().report(),
               DeviceVector(checkpoint.validation().weights().values(), context_.device));
}

void Validator::Publish(const v1::EpochReport& report) {
  const int best = best_epoch();
  const ValidationScore score = ScoreOf(report);
  const bool improves =
      score.regret < kInfinity && (best == 0 || score < ScoreOf(reports_[best - 1]));
  best_so_far_.push_back(improves ? report.epoch() : best);
  reports_.push_back(report);
  context_.observer.OnEpoch(report);
}

}  // namespace solvent
