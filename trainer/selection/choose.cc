#include "trainer/selection/choose.h"

#include <algorithm>

namespace solvent {

Choice Choose(const Trials& trials) {
  const auto lead = [&](const std::optional<CaseScores>& challenger, const CaseScores& reference) {
    const bool are_judged = challenger && challenger->size() == reference.size();
    return are_judged ? Evidence(*challenger, reference, trials.blocks) : 0;
  };
  // A plan for one forecast ignores lopsided costs of being wrong, which a few samples may not
  // show.
  if (trials.scenarios && lead(trials.point, *trials.scenarios) < kClearEvidence) {
    const double share = SupportedShare(lead(trials.network, *trials.scenarios));
    if (share < 1 && (share == 0 || !trials.tunes_scenarios)) return {Choice::Policy::kScenarios};
    return {Choice::Policy::kNetwork, share};
  }
  const double share = SupportedShare(lead(trials.network, trials.point));
  return {share > 0 ? Choice::Policy::kNetwork : Choice::Policy::kPoint, share};
}

double SupportedShare(double evidence) {
  return std::clamp((evidence - 1) / (kClearEvidence - 1), 0.0, 1.0);
}

}  // namespace solvent
