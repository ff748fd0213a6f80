#include "trainer/selection/selection.h"

#include <utility>

#include "trainer/models/stored_model.h"

namespace solvent {

TrainedCandidate TrainedCandidate::Named(const std::string& name, v1::StoredModel model) {
  TrainedCandidate candidate{.model = std::move(model)};
  candidate.summary.set_name(name);
  *candidate.summary.mutable_network() = NetworkOf(candidate.model);
  return candidate;
}

ValidationScore TrainedCandidate::score() const {
  ValidationScore score{.failures = summary.validation_failed_decisions()};
  // Only where the data holds decisions is there a relative figure and no absolute one.
  if (summary.has_validation_regret()) score.regret = summary.validation_regret();
  if (summary.has_relaxed_validation_regret()) score.regret = summary.relaxed_validation_regret();
  if (summary.has_validation_absolute_regret()) score.regret = summary.validation_absolute_regret();
  return score;
}

void TrainedCandidate::RecordKeptEpoch(bool relaxed) {
  summary.set_kept_epoch(outcome.kept_epoch);
  if (outcome.kept_epoch == 0 || outcome.kept_epoch > outcome.epochs.size()) return;
  const v1::EpochReport& epoch = outcome.epochs[outcome.kept_epoch - 1];
  summary.set_validation_failed_decisions(epoch.validation_failed_decisions());
  if (epoch.has_validation_decision_error())
    summary.set_validation_regret(epoch.validation_decision_error());
  if (!epoch.has_validation_absolute_regret()) return;
  if (relaxed) {
    summary.set_relaxed_validation_regret(epoch.validation_absolute_regret());
  } else {
    summary.set_validation_absolute_regret(epoch.validation_absolute_regret());
  }
}

}  // namespace solvent
