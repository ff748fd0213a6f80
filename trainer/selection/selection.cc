#include "trainer/selection/selection.h"

#include <utility>

#include "trainer/models/stored_model.h"
#include "trainer/training/cost_validation.h"

namespace solvent {

TrainedCandidate TrainedCandidate::Named(const std::string& name, v1::StoredModel model) {
  TrainedCandidate candidate{.model = std::move(model)};
  candidate.summary.set_name(name);
  *candidate.summary.mutable_network() = NetworkOf(candidate.model);
  return candidate;
}

ValidationScore TrainedCandidate::stopping_score() const {
  if (outcome.kept_epoch == 0 || outcome.kept_epoch > outcome.epochs.size()) return {};
  return CostValidation::ScoreOf(outcome.epochs[outcome.kept_epoch - 1]);
}

void TrainedCandidate::RecordKeptEpoch() {
  summary.set_kept_epoch(outcome.kept_epoch);
  if (outcome.epochs.empty() || !outcome.epochs.front().has_validation_decision_error()) return;
  summary.set_validation_failed_decisions(static_cast<int>(stopping_score().failures));
  summary.set_validation_regret(stopping_score().regret);
}

size_t Selection::Add(TrainedCandidate candidate) {
  candidates.push_back(std::move(candidate));
  return candidates.size() - 1;
}

}  // namespace solvent
