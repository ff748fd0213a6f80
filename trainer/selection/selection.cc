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

}  // namespace solvent
