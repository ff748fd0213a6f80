// Solves the task under a mixture of the forecasters plus a correction trained for decisions.
#include "common/status_macros.h"
#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

PolicyParts CorrectedParts(const v1::StoredModel& model) {
  const v1::CorrectedPolicy& policy = model.corrected();
  return {.mixture = &policy.mixture(),
          .network = &policy.network(),
          .share = policy.share(),
          .source = "the tuned forecast"};
}

absl::Status CheckCorrected(const v1::StoredModel& model) {
  const v1::CorrectedPolicy& policy = model.corrected();
  if (policy.network().log_link()) return BadInput("a correction has no log link");
  if (policy.share() > 0 && policy.share() <= 1) return absl::OkStatus();
  return BadInput("share is ", policy.share(), "; it must be above 0, and at most 1");
}

}  // namespace

PolicyKind CorrectedPolicyKind() {
  return {v1::StoredModel::kCorrected, CorrectedParts, CheckCorrected,
          [](const v1::StoredModel& model, Device device) -> std::unique_ptr<Policy> {
            return MakeDifferentiableModel(model, device);
          }};
}

}  // namespace solvent
